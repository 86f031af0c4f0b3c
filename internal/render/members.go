package render

import (
	"iter"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

type scanner struct {
	source  strings.Reader
	decoder jsontext.Decoder
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// rawMembers yields an object's keys with their values still in JSON. gjson would
// unescape every string on the way, which for a list's unshown descriptions is most of a call.
func rawMembers(object string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		s := scanners.Get().(*scanner)
		defer scanners.Put(s)
		defer s.source.Reset("")
		s.source.Reset(object)
		s.decoder.Reset(&s.source, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		next := func() string {
			value, err := s.decoder.ReadValue()
			if err != nil {
				return ""
			}
			end := int(s.decoder.InputOffset())
			return object[end-len(value) : end]
		}
		for _, err := s.decoder.ReadToken(); err == nil && s.decoder.PeekKind() == '"'; {
			if key, value := next(), next(); value == "" || !yield(gjson.Parse(key).Str, value) {
				return
			}
		}
	}
}
