package demo

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// appendJSON encodes an answer. encoding/json would scan each nested object once for every level above it,
// which makes a page of a list several times slower.
func appendJSON(out []byte, value any) []byte {
	switch value := value.(type) {
	case nil:
		return append(out, "null"...)
	case live:
		return appendJSON(out, value())
	case object:
		return appendObject(out, value)
	case []object:
		return appendList(out, value, appendObject)
	case []string:
		return appendList(out, value, appendString)
	case string:
		return appendString(out, value)
	case int:
		return strconv.AppendInt(out, int64(value), 10)
	case bool:
		return strconv.AppendBool(out, value)
	}
	return appendEncoded(out, value)
}

func appendObject(out []byte, o object) []byte {
	if o == nil {
		return append(out, "null"...)
	}
	const usualKeys = 64
	keys := make([]string, 0, usualKeys)
	for key := range o {
		if !strings.HasPrefix(key, ".") {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	out = append(out, '{')
	for i, key := range keys {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendString(out, key), ':')
		out = appendJSON(out, o[key])
	}
	return append(out, '}')
}

func appendList[T any](out []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	out = append(out, '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendItem(out, item)
	}
	return append(out, ']')
}

func appendString(out []byte, s string) []byte {
	for i := range len(s) {
		b := s[i]
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			return appendEncoded(out, s)
		}
	}
	out = append(out, '"')
	out = append(out, s...)
	return append(out, '"')
}

func appendEncoded(out []byte, value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return append(out, encoded...)
}
