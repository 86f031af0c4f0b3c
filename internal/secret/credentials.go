package secret

import (
	"bytes"
	"io"
	"strings"
)

const shortestCredential = 8 // a shorter one is a placeholder, and would match ordinary words

// MaskCredentials masks known credentials and nothing else.
func MaskCredentials(text string, credentials ...string) string {
	for _, credential := range credentials {
		if len(credential) >= shortestCredential {
			text = strings.ReplaceAll(text, credential, Mask)
		}
	}
	return text
}

// A Masker hides the caller's own credentials in what will be searched or cut. They need have no known shape, so
// masking the result would be too late: a match tells a credential's start, and a part is no longer recognised.
// The zero Masker knows none.
type Masker struct{ credentials [][]byte }

// NewMasker returns a Masker for the credentials.
func NewMasker(credentials ...string) Masker {
	var m Masker
	for _, credential := range credentials {
		if len(credential) >= shortestCredential {
			m.credentials = append(m.credentials, []byte(credential))
		}
	}
	return m
}

// Bytes returns the text with masks. That is the text itself if it needs none.
func (m Masker) Bytes(text []byte) []byte {
	for _, credential := range m.credentials {
		if bytes.Contains(text, credential) {
			text = bytes.ReplaceAll(text, credential, []byte(Mask))
		}
	}
	return text
}

// Reader returns a stream with masks.
func (m Masker) Reader(text io.Reader) io.Reader {
	const pieceSize = 64 << 10
	r := &maskingReader{masker: m, source: text}
	for _, credential := range m.credentials {
		r.overlap = max(r.overlap, len(credential)-1)
	}
	r.buffer = make([]byte, r.overlap+pieceSize)
	return r
}

type maskingReader struct {
	masker  Masker
	source  io.Reader
	overlap int // bytes at a piece's end that may begin a credential
	buffer  []byte
	ready   []byte
	held    []byte
	err     error
}

func (r *maskingReader) Read(p []byte) (int, error) {
	for len(r.ready) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.fill()
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}

func (r *maskingReader) fill() {
	start := copy(r.buffer, r.held)
	var n int
	n, r.err = r.source.Read(r.buffer[start:])
	text := r.masker.Bytes(r.buffer[:start+n])
	end := len(text)
	if r.err == nil {
		end = max(end-r.overlap, 0)
	}
	r.ready = text[:end]
	r.held = text[end:]
}
