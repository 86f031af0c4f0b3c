// Package joblog reads CI job logs of any size in bounded memory, and picks the lines worth showing.
// A line's number counts the newlines before it in the raw log, so every view of a log agrees on it.
package joblog

import (
	"bytes"
	"io"
	"iter"
	"slices"
	"sync"
	"unicode"

	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

const (
	blockSize  = 128 << 10
	keptBlocks = 3       // how much of a log's end a tail can draw on
	lineEnd    = 8 << 10 // what is kept of each end of a line that outgrows its block
)

var buffers = sync.Pool{New: func() any { return new([blockSize]byte) }}

// Log is a job's raw log, and what to mask in it besides the secrets that have a known shape.
type Log struct {
	Source io.Reader
	Masker secret.Masker
}

// A block is a run of whole raw lines.
type block struct {
	buffer      *[blockSize]byte
	text        []byte
	first, last int // line numbers
}

// A reader cuts a log into blocks and remembers the latest ones.
type reader struct {
	Log
	recent    []block
	total     int  // lines so far
	shortened bool // some line has lost its middle
	err       error
}

func (r *reader) release() {
	for _, b := range r.recent {
		buffers.Put(b.buffer)
	}
}

// blocks reads on, and yields the blocks that reach the given line.
func (r *reader) blocks(from int) iter.Seq[block] {
	return func(yield func(block) bool) {
		var unfinished []byte
		for ended := false; !ended; {
			if len(r.recent) == keptBlocks {
				buffers.Put(r.recent[0].buffer)
				r.recent = slices.Delete(r.recent, 0, 1)
			}
			b := block{buffer: buffers.Get().(*[blockSize]byte), first: r.total + 1}
			b.text, unfinished, ended = r.fill(append(b.buffer[:0], unfinished...))
			r.total += bytes.Count(b.text, []byte{'\n'})
			if len(b.text) > 0 && b.text[len(b.text)-1] != '\n' {
				r.total++
			}
			b.last = r.total
			r.recent = append(r.recent, b)
			if b.last >= from && !yield(b) {
				return
			}
		}
	}
}

// skipToEnd reads the whole log, of which the latest blocks stay.
func (r *reader) skipToEnd() {
	for range r.blocks(0) {
		continue
	}
}

func (r *reader) fill(text []byte) (whole, unfinished []byte, ended bool) {
	for {
		n, err := r.Source.Read(text[len(text):blockSize])
		text = text[:len(text)+n]
		if err != nil {
			if err != io.EOF {
				r.err = err
			}
			return text, nil, true
		}
		if len(text) == blockSize {
			end := bytes.LastIndexByte(text, '\n') + 1
			if blockSize-end < 4*lineEnd {
				return text[:end], text[end:], false
			}
			text = text[:end+len(r.shorten(text[end:]))]
		}
	}
}

// shorten drops a long line's middle in place, and with it the words that the cuts would split:
// half a secret would escape masking.
func (r *reader) shorten(line []byte) []byte {
	r.shortened = true
	unbroken := func(c rune) bool { return !unicode.IsSpace(c) && c != ',' }
	head := bytes.TrimRightFunc(line[:lineEnd], unbroken)
	tail := bytes.TrimLeftFunc(line[len(line)-lineEnd:], unbroken)
	head, _, _ = bytes.Cut(head, []byte(cutMark))
	return append(append(head, cutMark...), tail...)
}

// lines yields raw lines by number, less the runner's timestamps and with its continuations joined.
func (r *reader) lines(blocks iter.Seq[block]) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		var held []byte // a stamped line, which the next may continue
		heldNumber := 0
		for b := range blocks {
			number := b.first - 1
			for line := range bytes.Lines(b.text) {
				number++
				line, stamped, continues := cutStamp(bytes.TrimSuffix(line, []byte{'\n'}))
				if continues {
					held = append(held, line...)
					if len(held) > blockSize {
						held = r.shorten(held)
					}
					continue
				}
				if heldNumber > 0 && !yield(heldNumber, held) {
					return
				}
				heldNumber = 0
				if stamped {
					held = append(held[:0], line...)
					heldNumber = number
				} else if !yield(number, line) {
					return
				}
			}
		}
		if heldNumber > 0 {
			yield(heldNumber, held)
		}
	}
}

// cutStamp removes a prefix such as "2026-06-05T11:59:08.200206Z 00O ", which ends in + on a continuation.
func cutStamp(line []byte) (rest []byte, stamped, continues bool) {
	const (
		dateEnd = len("2026-06-05")
		timeEnd = len("2026-06-05T11:59:08.200206")
		stream  = timeEnd + len("Z 00")
		length  = stream + len("O ")
	)
	if len(line) < length || line[dateEnd] != 'T' || string(line[timeEnd:timeEnd+2]) != "Z " {
		return line, false, false
	}
	switch string(line[stream:length]) {
	case "O ", "E ":
		return line[length:], true, false
	case "O+", "E+":
		return line[length:], true, true
	}
	return line, false, false
}
