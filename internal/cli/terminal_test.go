package cli

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTablesAreAlignedOutsideFences(t *testing.T) {
	const fenced = "````md\n```\n|a|b|\n\tc\n````\n"
	var out strings.Builder
	_ = printAligned(&out, "|id|title|\n|-|-|\n|1234|a\\|b\x1b|\n"+fenced+"|x|y|")
	if want := "id    title\n1234  a|b\\u001b\n" + fenced + "x  y\n"; out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &out, want)
	}
}

func FuzzValuesSurviveTheCommandLine(f *testing.F) {
	f.Add("a=b \"c\"\r\n\u009b\u202e")
	f.Fuzz(func(t *testing.T, value string) {
		var out strings.Builder
		var got struct{ Title string }
		params, _ := parseParams([]string{"title=" + value})
		_ = terminal{out: &out}.printJSON(params)
		if err := json.Unmarshal(
			[]byte(out.String()),
			&got,
		); err != nil || utf8.ValidString(value) && got.Title != value ||
			strings.ContainsAny(out.String(), "\x1b\r\u009b") {
			t.Errorf("%q became %q, %v", value, &out, err)
		}
	})
}
