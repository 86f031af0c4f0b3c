package lines

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const (
	bufferSize = 64 << 10
	ellipsis   = "[…]"
)

// A reader takes a text line by line, and holds no more of a line than is shown.
type reader struct {
	source    *bufio.Reader
	count     int // lines read so far
	width     int // bytes kept of each
	matcher   *Matcher
	converted bool
}

func newReader(source io.Reader, width int, matcher *Matcher) *reader {
	return &reader{source: bufio.NewReaderSize(source, bufferSize), width: width, matcher: matcher}
}

// ended reports whether no line is left.
func (r *reader) ended() (bool, error) {
	_, err := r.source.Peek(1)
	if errors.Is(err, io.EOF) {
		return true, nil
	}
	return false, err
}

// piece returns the next bytes of the present line, and whether they end it. They last until the next read.
func (r *reader) piece() (data []byte, last bool, err error) {
	data, err = r.source.ReadSlice('\n')
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		return data, false, nil
	case err != nil && !errors.Is(err, io.EOF):
		return nil, false, err
	}
	return bytes.TrimSuffix(bytes.TrimSuffix(data, []byte("\n")), []byte("\r")), true, nil
}

// skipTo passes over lines until that many have been read, or the text ends.
func (r *reader) skipTo(count int) error {
	for r.count < count {
		ended, err := r.ended()
		if ended || err != nil {
			return err
		}
		for last := false; !last; {
			_, last, err = r.piece()
			if err != nil {
				return err
			}
		}
		r.count++
	}
	return nil
}

// next returns the next line, or io.EOF.
func (r *reader) next() (Line, error) {
	ended, err := r.ended()
	if err != nil {
		return Line{}, err
	}
	if ended {
		return Line{}, io.EOF
	}
	r.count++
	data, last, err := r.piece()
	if err != nil {
		return Line{}, err
	}
	if !last {
		return r.longLine(data)
	}
	if !utf8.Valid(data) { // a file can look like UTF-8 for a long while
		r.converted = true
		data, _ = charmap.Windows1252.NewDecoder().Bytes(data) // every byte has a reading
	}
	return NewLine(r.count, data, r.find(data), r.width), nil
}

func (r *reader) find(data []byte) int {
	if r.matcher == nil {
		return -1
	}
	return r.matcher.Index(data)
}

// longLine goes on with a line that is longer than the buffer.
func (r *reader) longLine(data []byte) (Line, error) {
	var start, window []byte
	var match Line
	for last := false; ; {
		start = append(start, data[:min(len(data), max(r.width+1-len(start), 0))]...)
		if r.matcher != nil && !match.Matches {
			// The end of the piece before is kept, since a match may begin there.
			window = append(window[max(len(window)-maxSearchBytes, 0):], data...)
			match = NewLine(r.count, window, r.find(window), r.width)
		}
		if last {
			break
		}
		var err error
		data, last, err = r.piece()
		if err != nil {
			return Line{}, err
		}
	}
	if match.Matches {
		match.Clipped = true
		return match, nil
	}
	return NewLine(r.count, start, -1, r.width), nil
}

// NewLine keeps up to width bytes of a line: those around the offset of its match, or its first if that is -1.
func NewLine(number int, data []byte, match, width int) Line {
	line := Line{Number: number, Matches: match >= 0, Clipped: len(data) > width}
	start := max(min(match-width/2, len(data)-width), 0)
	end := min(start+width, len(data))
	line.Text = string(bytes.ToValidUTF8(data[start:end], nil))
	if start > 0 {
		line.Text = ellipsis + line.Text
	}
	if end < len(data) {
		line.Text += ellipsis
	}
	return line
}
