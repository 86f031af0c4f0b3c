package repofile

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gitlab-mcp/gitlab-mcp/internal/transfer"
)

// Windows1252 is transfer.Text's name for the encoding that it assumes of text that is neither UTF-8 nor UTF-16.
const Windows1252 = "Windows-1252"

// EncodingOf returns the encoding of a file that is text but not UTF-8, from its first bytes.
func EncodingOf(head []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)
	}
	return charmap.Windows1252
}

// Text returns the file as a stream of UTF-8, or nil if it does not begin like text.
func (f *File) Text() (text io.Reader, convertedFrom string, err error) {
	const longestCharacter = 4
	head, whole, err := f.Head()
	if err != nil {
		return nil, "", err
	}
	_, convertedFrom, isText := transfer.Text(head)
	// The head may end inside a character.
	for cut := 1; !whole && cut < longestCharacter && (!isText || convertedFrom == Windows1252); cut++ {
		_, other, ok := transfer.Text(head[:len(head)-cut])
		if ok {
			convertedFrom = other
			isText = true
		}
	}
	switch {
	case !isText:
		return nil, "", nil
	case convertedFrom == "":
		return f, "", nil
	}
	return transform.NewReader(f, EncodingOf(head).NewDecoder()), convertedFrom, nil
}
