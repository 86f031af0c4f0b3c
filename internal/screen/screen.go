// Package screen lays a result out for a person at a terminal: tables that fit, wrapped prose, coloured patches.
// Much of the text is strangers', so none of it reaches the terminal as a control character. It does no I/O.
package screen

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

const (
	gap       = "  "
	linkField = "web_url"
	// longestInline is the size in bytes up to which a nested object shares a line or a cell.
	longestInline = 300
)

// Screen is a terminal.
type Screen struct {
	Width  int
	Styled bool      // it gets colours and hyperlinks
	Now    time.Time // tables show times as ages
	// Chosen says that the user named the fields, so a table may neither drop nor shorten any.
	Chosen bool

	styles map[string]catalog.Style
	out    strings.Builder
}

// A field is a named value of a result.
type field struct {
	name  string
	value gjson.Result
}

// Format lays out a result's structured form, without the members that are named in skip.
func (s *Screen) Format(result gjson.Result, view *catalog.View, skip ...string) string {
	s.out.Reset()
	s.styles = map[string]catalog.Style{}
	s.learnStyles(view, map[*catalog.View]bool{})
	fields := slices.DeleteFunc(fieldsOf(result), func(f field) bool { return slices.Contains(skip, f.name) })
	list := slices.IndexFunc(fields, func(f field) bool { return f.name == view.ListName() && f.value.IsArray() })
	if list < 0 {
		s.object(fields, "")
		return s.text()
	}
	items := fields[list].value.Array()
	if len(items) == 0 {
		s.line("", "No "+strings.ReplaceAll(view.ListName(), "_", " ")+".")
	}
	s.list(items, "")
	s.blankLine()
	s.object(slices.Delete(fields, list, list+1), "")
	return s.text()
}

func (s *Screen) text() string { return strings.TrimRight(s.out.String(), "\n") + "\n" }

// learnStyles goes by name alone: no two views of one result give a name different styles that matter here.
func (s *Screen) learnStyles(view *catalog.View, seen map[*catalog.View]bool) {
	if view == nil || seen[view] {
		return
	}
	seen[view] = true
	for _, f := range view.Fields(true) {
		if f.Style != catalog.Plain {
			s.styles[f.Name] = f.Style
		}
		s.learnStyles(f.View, seen)
	}
}

func fieldsOf(object gjson.Result) []field {
	var fields []field
	for name, value := range object.ForEach {
		fields = append(fields, field{name.Str, value})
	}
	return fields
}

// isBlock reports whether a field needs lines of its own.
func (s *Screen) isBlock(f field) bool {
	switch {
	case f.value.Type == gjson.String:
		passages := []catalog.Style{catalog.Prose, catalog.Code, catalog.Diff, catalog.Log}
		return f.value.Str != "" && slices.Contains(passages, s.styles[f.name]) ||
			strings.Contains(strings.TrimSpace(f.value.Str), "\n")
	case f.value.IsObject():
		return len(f.value.Raw) > longestInline || slices.ContainsFunc(fieldsOf(f.value), s.isBlock)
	case f.value.IsArray():
		return slices.ContainsFunc(f.value.Array(), func(item gjson.Result) bool {
			return item.IsObject() && len(f.value.Raw) > longestInline/2 || s.isBlock(field{value: item})
		})
	}
	return false
}

func (s *Screen) split(fields []field) (inline, blocks []field) {
	for _, f := range fields {
		if s.isBlock(f) {
			blocks = append(blocks, f)
		} else {
			inline = append(inline, f)
		}
	}
	return inline, blocks
}

func (s *Screen) line(indent, text string) {
	s.out.WriteString(strings.TrimRight(indent+text, " ") + "\n")
}

func (s *Screen) blankLine() {
	if s.out.Len() > 0 && !strings.HasSuffix(s.out.String(), "\n\n") {
		s.out.WriteString("\n")
	}
}

// object writes a field a line, and then the blocks under their names.
func (s *Screen) object(fields []field, indent string) {
	inline, blocks := s.split(fields)
	nameWidth := 0
	for _, f := range inline {
		nameWidth = max(nameWidth, Width(oneLine(f.name)))
	}
	nameWidth = min(nameWidth, s.Width/2)
	room := s.Width - len(indent) - nameWidth - len(gap)
	for _, f := range inline {
		isNested := f.value.IsObject() || f.value.Get("0").IsObject() && f.value.IsArray()
		if isNested && Width(flat(f.value)) > room {
			blocks = append(blocks, f)
			continue
		}
		name := oneLine(f.name)
		start := s.paint(name, dim) + padding(name, nameWidth) + gap
		lines := Wrap(flat(f.value), room)
		if Width(lines[0]) > room { // a word such as an address may still fit a line of its own
			s.line(indent, start)
			start = gap
		}
		for _, line := range lines {
			s.line(indent, start+s.decorate(f, line))
			start = padding("", nameWidth) + gap
		}
	}
	for _, f := range blocks {
		s.blankLine()
		s.line(indent, s.paint(oneLine(f.name), bold))
		s.block(f, indent+gap)
	}
}

func (s *Screen) decorate(f field, text string) string {
	if f.name == "title" {
		return s.paint(text, bold)
	}
	return s.link(s.paint(text, valueColor(f.name, text)), f.value.Str)
}

func (s *Screen) block(f field, indent string) {
	switch {
	case f.value.IsArray():
		s.list(f.value.Array(), indent)
	case f.value.IsObject():
		s.object(fieldsOf(f.value), indent)
	default:
		s.passage(f, indent)
	}
}

// passage wraps prose. Code, patches and logs keep their lines and start at the margin, so that they can be copied.
func (s *Screen) passage(f field, indent string) {
	text := strings.TrimRight(Printable(f.value.String()), "\n")
	style := s.styles[f.name]
	isPatch := style == catalog.Diff || strings.HasPrefix(text, "diff --git ") || strings.HasPrefix(text, "@@ -")
	switch {
	case isPatch:
		var painter diffPainter
		for line := range strings.SplitSeq(text, "\n") {
			s.out.WriteString(s.paint(line, painter.colorOf(line)) + "\n")
		}
	case style == catalog.Code || style == catalog.Log:
		s.out.WriteString(text + "\n")
	default:
		for _, line := range Wrap(text, s.Width-len(indent)) {
			s.line(indent, line)
		}
	}
}

// list writes a table if every item fits a row, and else one record after another.
func (s *Screen) list(items []gjson.Result, indent string) {
	isRecord := func(item gjson.Result) bool {
		return !item.IsObject() || slices.ContainsFunc(fieldsOf(item), s.isBlock)
	}
	if len(items) == 0 || !slices.ContainsFunc(items, isRecord) && s.table(items, indent) {
		return
	}
	for i, item := range items {
		if i > 0 {
			s.blankLine()
		}
		if item.IsObject() {
			s.record(fieldsOf(item), indent)
		} else {
			s.block(field{value: item}, indent)
		}
	}
}

// record heads an item's blocks with its short fields. An only block needs no name.
func (s *Screen) record(fields []field, indent string) {
	inline, blocks := s.split(fields)
	if inline != nil {
		s.pairs(inline, indent, "", bold)
	}
	for _, f := range blocks {
		inner := indent + gap
		if len(blocks) > 1 {
			s.line(inner, s.paint(oneLine(f.name), dim))
			inner += gap
		}
		s.block(f, inner)
	}
}

func (s *Screen) pairs(fields []field, indent, lead string, c color) {
	parts := make([]string, len(fields))
	for i, f := range fields {
		parts[i] = oneLine(f.name) + ": " + flat(f.value)
	}
	parts[0] = lead + parts[0]
	for _, joined := range fill(parts, " · ", s.Width-len(indent)) {
		for _, line := range Wrap(joined, s.Width-len(indent)) {
			s.line(indent, s.paint(line, c))
		}
	}
}

// flat writes a value on one line.
func flat(value gjson.Result) string {
	var parts []string
	separator := ", "
	switch {
	case value.IsArray():
		for _, item := range value.Array() {
			parts = append(parts, flat(item))
			if item.IsObject() {
				separator = "; "
			}
		}
	case value.IsObject():
		for _, f := range fieldsOf(value) {
			parts = append(parts, oneLine(f.name)+": "+flat(f.value))
		}
	case value.Type == gjson.Number:
		return value.Raw
	default:
		return oneLine(value.String())
	}
	return strings.Join(parts, separator)
}

// age says how long ago a time was, in its largest unit.
func age(then, now time.Time) string {
	const day, year = 24 * time.Hour, 365 * 24 * time.Hour
	switch since := now.Sub(then); {
	case since < -time.Minute || since >= year:
		return then.UTC().Format(time.DateOnly)
	case since < time.Hour:
		return fmt.Sprintf("%dm ago", max(since, 0)/time.Minute)
	case since < day:
		return fmt.Sprintf("%dh ago", since/time.Hour)
	default:
		return fmt.Sprintf("%dd ago", since/day)
	}
}
