package screen

import (
	"net/url"
	"strings"
)

// A color is the parameter of an SGR escape sequence.
type color string

const (
	plain  color = ""
	bold   color = "1"
	dim    color = "2"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
	cyan   color = "36"
)

func (s *Screen) paint(text string, c color) string {
	if !s.Styled || c == plain || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// link makes text a hyperlink (OSC 8). The address may be a stranger's, so only a plain web address will do.
func (s *Screen) link(text, address string) string {
	if !s.Styled || !isWebAddress(address) {
		return text
	}
	return "\x1b]8;;" + address + "\x1b\\" + text + "\x1b]8;;\x1b\\"
}

func isWebAddress(address string) bool {
	u, err := url.Parse(address)
	isPlain := !strings.ContainsFunc(address, func(r rune) bool { return r <= ' ' || r > '~' })
	return err == nil && isPlain && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http")
}

// valueColor marks how a pipeline, a job or the like stands.
func valueColor(field, value string) color {
	if field != "status" && field != "state" {
		return plain
	}
	switch value {
	case "success", "opened", "active":
		return green
	case "failed":
		return red
	case "running", "pending", "manual":
		return yellow
	}
	return plain
}

// diffPainter colours the lines of a patch. Inside a hunk, a line that starts with "---" is a removed one.
type diffPainter struct{ inHunk bool }

func (p *diffPainter) colorOf(line string) color {
	unnumbered := strings.TrimLeft(line, "0123456789")
	if unnumbered != line { // as a review shows a hunk
		line = unnumbered
		p.inHunk = true
	}
	switch {
	case strings.HasPrefix(line, "@@"):
		p.inHunk = true
		return cyan
	case strings.HasPrefix(line, "diff "):
		p.inHunk = false
		return bold
	case !p.inHunk && (strings.HasPrefix(line, "+++") || strings.HasPrefix(line, "---")):
		return bold
	case strings.HasPrefix(line, "+"):
		return green
	case strings.HasPrefix(line, "-"):
		return red
	}
	return plain
}
