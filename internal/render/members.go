package render

import (
	"io"
	"iter"
	"unsafe"

	"github.com/buger/jsonparser"
	"github.com/tidwall/gjson"
)

// rawMembers yields an object's keys with their values still in JSON. gjson would
// unescape every string on the way, which for a list's unshown descriptions is most of a call.
func rawMembers(object string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		// The JSON has been checked, so an error only says that it is no object or that the loop has ended.
		_ = jsonparser.ObjectEach(jsonparser.StringToBytes(object), func(key, value []byte, kind jsonparser.ValueType, end int) error {
			start := end - len(value)
			if kind == jsonparser.String {
				start -= len(`""`)
			}
			if !yield(unsafe.String(unsafe.SliceData(key), len(key)), object[start:end]) {
				return io.EOF
			}
			return nil
		})
	}
}

// child takes the key as it is, where gjson's Get would read it as a query.
func child(object gjson.Result, name string) gjson.Result {
	for key, value := range rawMembers(object.Raw) {
		if key == name {
			return gjson.Parse(value)
		}
	}
	return gjson.Result{}
}
