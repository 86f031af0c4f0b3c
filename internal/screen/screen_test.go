package screen_test

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/screen"
)

var issueView = &catalog.View{Name: "issue", Row: "iid title description:prose diff:diff"}

func TestTable(t *testing.T) {
	const issues = `{"issues":[
		{"iid":1234,"title":"Short","state":"opened","updated_at":"2030-01-01T09:00:00Z","branch":"one"},
		{"iid":7,"title":"日本語のとても長いタイトルがここに入ります","state":"opened",
			"branch":"two"},
		{"iid":8,"title":"a|b","state":"opened","updated_at":"2029-12-30T09:00:00Z","branch":"three"}]}`
	const want = `iid   title                     updated_at
1234  Short                     3h ago
7     日本語のとても長いタイ…
8     a|b                       2d ago
All have state: opened
No room for branch; use --fields.
`
	s := screen.Screen{Width: 42, Now: time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)}
	got := s.Format(gjson.Parse(issues), issueView)
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	s.Chosen = true
	got = s.Format(gjson.Parse(issues), issueView)
	if !strings.Contains(got, "入ります") {
		t.Errorf("a chosen field was shortened:\n%s", got)
	}
}

func TestACellSumsUpObjects(t *testing.T) {
	const issues = `{"issues":[{"title":"a","may_push":[{"id":22,"who":"Maintainers"},{"id":23}]}]}`
	s := screen.Screen{Width: 80}
	got := s.Format(gjson.Parse(issues), issueView)
	if !strings.HasSuffix(got, "a      Maintainers, id: 23\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestAnErrorIsNeverShortened(t *testing.T) {
	const outcomes = `{"failed":[{"error":"It failed for a long reason"},{"error":"So did the second one"}]}`
	s := screen.Screen{Width: 20}
	got := s.Format(gjson.Parse(outcomes), &catalog.View{Plural: "failed"})
	if !strings.Contains(got, "reason") {
		t.Errorf("got\n%s", got)
	}
}

func TestNoTextSteersTheTerminal(t *testing.T) {
	ours := regexp.MustCompile("\x1b\\[(\\d|3[1-6])m|\x1b]8;;(https://[!-~]+)?\x1b\\\\")
	pieces := []string{"\x1b[2J", "\x1b]0;x\a", "\u009b", "\r", "\n", "\u202e", "\b", "https://h/", "+", " ", "語"}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		var b strings.Builder
		for range random.IntN(5) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 2000 {
		item := map[string]any{"title": text(), "web_url": text(), text(): []string{text()}}
		item[[]string{"description", "diff", "status"}[random.IntN(3)]] = text()
		encoded, _ := json.Marshal([]any{item, map[string]any{"issues": []any{item, item, item}}}[random.IntN(2)])
		s := screen.Screen{Width: 1 + random.IntN(100), Styled: true}
		shown := ours.ReplaceAllString(s.Format(gjson.ParseBytes(encoded), issueView), "")
		if strings.ContainsAny(shown, "\x1b\a\u009b\r\u202e\b") {
			t.Fatalf("%s is shown as %q", encoded, shown)
		}
	}
}
