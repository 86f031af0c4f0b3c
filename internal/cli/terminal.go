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
	"time"

	"golang.org/x/term"

	"github.com/gitlab-mcp/gitlab-mcp/internal/screen"
)

const (
	usualWidth  = 80
	maxLineSize = 64 << 10 // of an answer to a prompt
)

// terminal is the user's three streams. All text goes out printable, since much of it is strangers'.
type terminal struct {
	in          io.Reader
	out, errOut io.Writer
	printed     *checkedWriter // out, for everything but the MCP server
}

func newTerminal(in io.Reader, out, errOut io.Writer) terminal {
	return terminal{in: in, out: out, errOut: errOut, printed: &checkedWriter{to: out}}
}

// A checkedWriter keeps its first error, so that one check at the end covers all output.
type checkedWriter struct {
	to  io.Writer
	err error
}

func (w *checkedWriter) Write(data []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.to.Write(data)
	}
	return n, w.err
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// widthOf returns a terminal's columns, and 0 for any other stream.
func widthOf(stream any) int {
	if !isTerminal(stream) {
		return 0
	}
	columns, _, err := term.GetSize(int(stream.(*os.File).Fd()))
	if err != nil || columns == 0 {
		return usualWidth
	}
	return columns
}

// isStyled reports whether the output takes colours and hyperlinks.
func (t terminal) isStyled() bool {
	return isTerminal(t.out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableEscapes(t.out)
}

func (t terminal) print(format string, a ...any) {
	fmt.Fprintln(t.printed, screen.Printable(fmt.Sprintf(format, a...)))
}

// say prints sentences, which a terminal gets wrapped.
func (t terminal) say(format string, a ...any) {
	fmt.Fprintln(t.printed, wrapped(t.out, fmt.Sprintf(format, a...)))
}

func (t terminal) note(format string, a ...any) {
	fmt.Fprintln(t.errOut, wrapped(t.errOut, fmt.Sprintf(format, a...)))
}

func wrapped(stream any, text string) string {
	return strings.Join(screen.Wrap(screen.Printable(text), widthOf(stream)), "\n")
}

// printColumns prints terms with their meanings beside them.
func (t terminal) printColumns(indent string, rows [][2]string) {
	t.print("%s", screen.Columns(rows, indent, widthOf(t.out)))
}

// printJSON keeps the value exact: what Printable spells out can only be inside a string, and means the same there.
func (t terminal) printJSON(value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	t.print("%s", strings.TrimSuffix(text.String(), "\n"))
	return nil
}

// ask reads a line, unless the user interrupts. Without a terminal there is no prompt.
func (t terminal) ask(ctx context.Context, prompt string) (string, error) {
	if isTerminal(t.in) {
		fmt.Fprint(t.errOut, wrapped(t.errOut, prompt))
	}
	line, err := await(ctx, func() ([]byte, error) {
		line, _ := bufio.NewReader(io.LimitReader(t.in, maxLineSize)).ReadBytes('\n') // input that ends is no answer
		return line, nil
	})
	return strings.TrimSpace(string(line)), err
}

// askHidden is ask without an echo.
func (t terminal) askHidden(ctx context.Context, prompt string) (string, error) {
	if !isTerminal(t.in) {
		return t.ask(ctx, prompt)
	}
	fd := int(t.in.(*os.File).Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	fmt.Fprint(t.errOut, wrapped(t.errOut, prompt))
	line, err := await(ctx, func() ([]byte, error) { return term.ReadPassword(fd) })
	_ = term.Restore(fd, state) // an interrupted read leaves the echo off
	fmt.Fprintln(t.errOut)
	return strings.TrimSpace(string(line)), err
}

// await lets a signal end the wait for a read that cannot itself be cancelled.
func await(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// progressBar redraws one line of a terminal. A quick call never shows it.
type progressBar struct {
	out io.Writer

	mu    sync.Mutex
	next  time.Time // of the next drawing
	drawn int       // columns
}

const (
	progressDelay    = 300 * time.Millisecond
	progressInterval = 100 * time.Millisecond
)

func newProgressBar(out io.Writer) *progressBar {
	return &progressBar{out: out, next: time.Now().Add(progressDelay)}
}

func (p *progressBar) draw(done, total float64, message string) {
	const barWidth = 24
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Now().Before(p.next) {
		return
	}
	p.next = time.Now().Add(progressInterval)
	bar := "..."
	if total > 0 {
		share := max(0, min(done/total, 1))
		bar = fmt.Sprintf("[%-*s] %3.0f%%", barWidth, strings.Repeat("=", int(share*barWidth)), share*100)
	}
	line := bar + " " + screen.Printable(strings.Join(strings.Fields(message), " "))
	p.replace(screen.Clip(line, widthOf(p.out)-1))
}

// clear also ends the drawing, since pages that were read ahead may report after the result.
func (p *progressBar) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.next = time.Now().Add(time.Hour)
	if p.drawn > 0 {
		p.replace("")
	}
}

func (p *progressBar) replace(line string) {
	fmt.Fprint(p.out, "\r", strings.Repeat(" ", p.drawn), "\r", line)
	p.drawn = screen.Width(line)
}
