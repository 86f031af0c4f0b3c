package transfer

import (
	"bytes"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns a file's bytes as UTF-8, if they are text. convertedFrom is empty where nothing was changed,
// UTF-16 for a file with such a byte order mark, and else Windows-1252, which is a guess.
func Text(data []byte) (text, convertedFrom string, isText bool) {
	if utf8.Valid(data) {
		if bytes.IndexByte(data, 0) >= 0 {
			return "", "", false
		}
		return string(data), "", true
	}
	kind := http.DetectContentType(data)
	if !strings.HasPrefix(kind, "text/") {
		return "", "", false
	}
	converted, _, err := transform.Bytes(unicode.BOMOverride(charmap.Windows1252.NewDecoder()), data)
	if err != nil || bytes.ContainsFunc(converted, isBinary) {
		return "", "", false
	}
	if strings.Contains(kind, "utf-16") {
		return string(converted), "UTF-16", true
	}
	if !isMostlyASCII(data) { // as the languages of that encoding are
		return "", "", false
	}
	return string(converted), "Windows-1252", true
}

func isMostlyASCII(data []byte) bool {
	others := 0
	for _, b := range data {
		others += int(b / utf8.RuneSelf)
	}
	return others <= len(data)/2
}

// isBinary reports whether a decoded character shows that the bytes were no text in that encoding.
func isBinary(r rune) bool {
	return r == utf8.RuneError || r < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1a\x1b", r)
}
