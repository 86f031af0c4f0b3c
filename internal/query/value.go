package query

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

type kind uint8

// In a sorted list the kinds come in this order.
const (
	boolean kind = iota
	number
	moment
	text
	null
)

// A value is one field of an item, or one element of it.
type value struct {
	kind   kind
	number float64 // also 0 or 1 for a boolean
	time   time.Time
	text   string
	object gjson.Result // the user, milestone or other object that the value stands for
}

// standIns are the fields that stand for an object, the first that it has.
var standIns = [...]string{
	"username", "user.username", "title", "path_with_namespace", "full_path", "name", "access_level", "id",
}

func valueOf(field gjson.Result) value {
	switch field.Type {
	case gjson.Null:
		return value{kind: null}
	case gjson.True:
		return value{kind: boolean, number: 1, text: "true"}
	case gjson.False:
		return value{kind: boolean, text: "false"}
	case gjson.Number:
		return value{kind: number, number: field.Num, text: field.Raw}
	case gjson.String:
		return textValue(field.Str)
	}
	for _, name := range standIns {
		standIn := field.Get(name)
		if standIn.Type == gjson.String || standIn.Type == gjson.Number {
			v := valueOf(standIn)
			v.object = field
			return v
		}
	}
	return value{kind: text, text: field.Raw}
}

func textValue(s string) value {
	const yearLength = len("2006")
	if len(s) >= len(time.DateOnly) && s[yearLength] == '-' {
		layout := time.RFC3339
		if len(s) == len(time.DateOnly) {
			layout = time.DateOnly
		}
		t, err := time.Parse(layout, s)
		if err == nil {
			return value{kind: moment, time: t, text: s}
		}
	}
	return value{kind: text, text: s}
}

func numberValue(n float64) value {
	return value{kind: number, number: n, text: strconv.FormatFloat(n, 'f', -1, 64)}
}

func (v value) isPlainText() bool { return v.kind == text && !v.object.Exists() }

// asNumber also reads the numbers that GitLab sends as text, such as a coverage or "1000+" changes.
func (v value) asNumber() (float64, bool) {
	if v.kind == text {
		return parseNumber(strings.TrimSuffix(v.text, "+"))
	}
	return v.number, v.kind == number || v.kind == boolean
}

func parseNumber(s string) (float64, bool) {
	if strings.Trim(s, "+-.0123456789") != "" { // not 1e5, which may be the start of a sha
		return 0, false
	}
	n, err := strconv.ParseFloat(s, 64)
	return n, err == nil
}

// kept returns the value without its hold on the item's page.
func (v value) kept() value {
	v.text = strings.Clone(v.text)
	v.object = gjson.Result{}
	return v
}

// json writes the value for a row.
func (v value) json() string {
	switch v.kind {
	case null:
		return "null"
	case boolean, number:
		return v.text
	}
	return jsonobj.Encode(v.text)
}

// compareValues orders numbers as numbers, times as times, and text in any letter case.
func compareValues(a, b value) int {
	aNumber, aIsNumber := a.asNumber()
	bNumber, bIsNumber := b.asNumber()
	switch {
	case aIsNumber && bIsNumber:
		return cmp.Compare(aNumber, bNumber)
	case aIsNumber:
		return -1
	case bIsNumber:
		return 1
	case a.kind != b.kind:
		return cmp.Compare(a.kind, b.kind)
	case a.kind == moment:
		return a.time.Compare(b.time)
	}
	return strings.Compare(strings.ToLower(a.text), strings.ToLower(b.text))
}
