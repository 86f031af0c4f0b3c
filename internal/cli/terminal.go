package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
	"unicode"

	"golang.org/x/term"
)

// terminal is the user's three streams. All text goes out through printable, since much of it is strangers'.
type terminal struct {
	in          io.Reader
	out, errOut io.Writer
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func (t terminal) print(format string, a ...any) {
	fmt.Fprintln(t.out, printable(fmt.Sprintf(format, a...)))
}

func (t terminal) note(format string, a ...any) {
	fmt.Fprintln(t.errOut, printable(fmt.Sprintf(format, a...)))
}

func (t terminal) printJSON(value any) error {
	encoder := json.NewEncoder(printer{t.out})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printer suits JSON too: what printable escapes can only be inside a string, and means the same there.
type printer struct{ io.Writer }

func (p printer) Write(text []byte) (int, error) {
	_, err := io.WriteString(p.Writer, printable(string(text)))
	return len(text), err
}

// printable spells out the characters that would steer a terminal.
func printable(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// printAligned prints Markdown with its tables as columns; fenced text stays as it is.
func printAligned(out io.Writer, markdown string) error {
	table, cells := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), strings.NewReplacer(`\|`, "|", "|", "\t")
	fence := ""
	for line := range strings.Lines(printable(strings.TrimRight(markdown, "\n") + "\n")) {
		if fence == "" && line[0] == '|' {
			if !strings.HasPrefix(line, "|-|") || strings.Trim(line, "|-\n") != "" {
				fmt.Fprintln(table, cells.Replace(strings.TrimSuffix(line[1:], "|\n")))
			}
			continue
		}
		if line == fence+"\n" {
			fence = ""
		} else if fence == "" && strings.HasPrefix(line, "```") {
			fence = strings.TrimSuffix(line, strings.TrimLeft(line, "`"))
		}
		if err := table.Flush(); err != nil {
			return err
		}
		fmt.Fprint(out, line)
	}
	return table.Flush()
}

// ask reads a line, unless the user interrupts. Without a terminal there is no prompt.
func (t terminal) ask(ctx context.Context, prompt string, hidden bool) (string, error) {
	read := func() ([]byte, error) { return bufio.NewReader(io.LimitReader(t.in, 64<<10)).ReadBytes('\n') }
	if isTerminal(t.in) {
		fmt.Fprint(t.errOut, printable(prompt))
		fd := int(t.in.(*os.File).Fd())
		if state, err := term.GetState(fd); err == nil && hidden {
			read = func() ([]byte, error) { return term.ReadPassword(fd) }
			defer func() { _ = term.Restore(fd, state); fmt.Fprintln(t.errOut) }()
		}
	}
	lines := make(chan []byte, 1)
	go func() {
		line, _ := read() // input that ends is an empty answer
		lines <- line
	}()
	select {
	case line := <-lines:
		return strings.TrimSpace(string(line)), nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// progressBar redraws one line of a terminal.
type progressBar struct {
	out   io.Writer
	mu    sync.Mutex
	drawn time.Time
}

func (p *progressBar) draw(done, total float64, message string) {
	const width = 24
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.drawn) < 100*time.Millisecond {
		return
	}
	p.drawn = time.Now()
	bar := "..."
	if total > 0 {
		share := max(0, min(done/total, 1))
		bar = fmt.Sprintf("[%-*s] %3.0f%%", width, strings.Repeat("=", int(share*width)), share*100)
	}
	fmt.Fprintf(p.out, "\r%s %.46s\x1b[K", bar, printable(strings.Join(strings.Fields(message), " ")))
}

func (p *progressBar) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.drawn.IsZero() {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}
