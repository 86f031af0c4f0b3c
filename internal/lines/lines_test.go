package lines_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gitlab-mcp/gitlab-mcp/internal/lines"
)

func pick(t *testing.T, text string, q lines.Query, limit int) lines.Excerpt {
	t.Helper()
	excerpt, err := lines.Select(iotest.HalfReader(strings.NewReader(text)), q, limit)
	if err != nil {
		t.Fatal(err)
	}
	return excerpt
}

func TestSelectAgreesWithAPlainReading(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		all := make([]string, 1+random.IntN(20))
		for i := range all {
			all[i] = []string{"", "plain", "an ÉCHEC here", "other"}[random.IntN(4)]
		}
		end := []string{"\n", "\r\n"}[random.IntN(2)]
		q := lines.Query{From: random.IntN(8), To: random.IntN(2) * (8 + random.IntN(15)), CountAll: true}
		q.Search = lines.AnyOf("échec")
		q.Context = random.IntN(3)
		first := max(q.From, 1)
		last := len(all)
		if q.To > 0 {
			last = min(last, q.To)
		}
		var want []string
		for n := first; n <= last; n++ {
			if slices.Contains(all[max(n-q.Context, first)-1:min(n+q.Context, last)], "an ÉCHEC here") {
				want = append(want, fmt.Sprint(n, all[n-1]))
			}
		}
		excerpt := pick(t, strings.Join(all, end)+end, q, 1<<20)
		var got []string
		for _, line := range excerpt.Lines {
			got = append(got, fmt.Sprint(line.Number, line.Text))
		}
		if !slices.Equal(got, want) || excerpt.Total != len(all) {
			t.Fatalf("%+v of %q gave %q of %d, want %q", q, all, got, excerpt.Total, want)
		}
	}
}

func TestAMatchIsFoundAnywhereInAVeryLongLine(t *testing.T) {
	for _, offset := range []int{0, 64<<10 - 3, 300_000} {
		text := "first\n" + strings.Repeat("x", offset) + "needle" + strings.Repeat("y", 200_000) + "\nlast"
		got := pick(t, text, lines.Query{Search: lines.AnyOf("NEEDLE"), Context: 1}, 1<<20).Lines
		if len(got) != 3 || !strings.Contains(got[1].Text, "needle") || !got[1].Clipped || len(got[1].Text) > 1100 {
			t.Errorf("at %d: %.200v", offset, got)
		}
	}
}

func TestAMatchShowsTheBlockThatItOpens(t *testing.T) {
	for _, block := range []string{
		"func wanted(\n\ta int,\n) {\n\tif a {\n\t}\n\n\treturn\n}\n",
		"  def wanted(self):\n    a = 1\n\n    return a\n",
		"void wanted()\n{\n  a();\n}\n",
		"def wanted\n  a\nend\n",
		"wanted()\n",
	} {
		q := lines.Query{Search: lines.AnyOf("wanted"), Blocks: 1}
		got := pick(t, "before\n"+block+"after\n  more\n", q, 1<<20).Lines
		if len(got) != strings.Count(block, "\n") {
			t.Errorf("%q gave\n%s", block, lines.Numbered(got, true))
		}
	}
}

func TestSearchSyntax(t *testing.T) {
	for search, count := range map[string]int{"a || b": 1, "one | two": 2, "|": 2, "one\r\ntwo": 1} {
		matcher, err := lines.NewMatcher(search)
		if err != nil || matcher.Count([]byte("A || B\r\nOne\r\nTwo")) != count {
			t.Errorf("%q: %v, want %d matches", search, err, count)
		}
	}
	if _, err := lines.NewMatcher(strings.Repeat("a|", 500) + "a"); err == nil {
		t.Error("500 alternatives were taken")
	}
}
