package policy_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

func TestCommandsAreInertAndCodeIsUntouched(t *testing.T) {
	for _, test := range []struct {
		body             string
		runs, runsBefore bool // on today's GitLab, and on an old one
	}{
		{"\uFEFF```\nx\n```\n/close", true, true},
		{"\uFEFF```\n/close\n```", false, true},
		{"~~~\n/close\n~~~", false, true},
		{"```\n/close", false, true},
		{"````\n```\n/close\n````", false, true},
		{"a ` b\n```\n`\n/close\n```", false, true},
		{"<!-- note -->\n```\n/close\n```", false, false},
		{"<!--\nsay why\n-->\n\n```sh\n/close\n```", false, false},
		{"<details>\n<summary>Log</summary>\n\n```\n/close\n```\n</details>", false, false},
		{">>>\nsaid\n>>>\n```\n/close\n```", false, false},
		{"<!--\n```\n-->\n/close\n```", true, true},
		{"<pre>\n\n```\n</pre>\n/close\n```", true, true},
	} {
		_, commands := policy.Defuse(test.body)
		if (commands != nil) != test.runs {
			t.Errorf("%q: defused %v", test.body, commands)
		}
		_, commands = policy.DefuseForAnyVersion(test.body)
		if (commands != nil) != test.runsBefore {
			t.Errorf("%q: defused %v for an old GitLab", test.body, commands)
		}
	}
}

// mergesByMarkdown has an independent parser look for the command at the start of a line of a top-level paragraph.
func mergesByMarkdown(body string) bool {
	source := []byte(strings.TrimPrefix(body, "\uFEFF"))
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	for block := document.FirstChild(); block != nil; block = block.NextSibling() {
		for i := 0; block.Kind() == ast.KindParagraph && i < block.Lines().Len(); i++ {
			line := block.Lines().At(i)
			startsLine := line.Start == 0 || source[line.Start-1] == '\n'
			if startsLine && strings.TrimRight(string(line.Value(source)), " \t\n") == "/merge" {
				return true
			}
		}
	}
	return false
}

// oldExtractor skips fences, inline code, HTML and quotes, in that order, as GitLab 16.0 does.
var oldExtractor = regexp.MustCompile("(?ms)^```.+?\n```$|`.+?`|^<[^>]+?>\n.+?\n</[^>]+?>$|^>>>.+?\n>>>$|^(/merge)$")

func checkInert(t *testing.T, body string) {
	inert, commands := policy.Defuse(body)
	sameText := strings.ReplaceAll(inert, `\`, "") == strings.ReplaceAll(body, `\`, "")
	if (commands == nil) != (inert == body) || !sameText || mergesByMarkdown(strings.ReplaceAll(inert, "\r", "")) {
		t.Fatalf("%q became %q, with %v", body, inert, commands)
	}
	inert, _ = policy.DefuseForAnyVersion(body)
	for _, match := range oldExtractor.FindAllStringSubmatch(strings.ReplaceAll(inert, "\r", ""), -1) {
		if match[1] != "" {
			t.Fatalf("%q became %q, which merges on an old GitLab", body, inert)
		}
	}
}

func TestNoArrangementOfBlocksLetsACommandRun(t *testing.T) {
	parts := []string{
		"```", "```", "```", "```sh", "````", "~~~", "  ```", "- ```", "``` ", "\uFEFF```",
		"/merge", "/merge", "/merge",
		"", "", "a", "- a", "> a", "`", "`a`", "<!--", "-->", "<!-- a -->", " <!--", "<div>", "</div>", "<a b", "</a",
		"<pre>", "</pre>", "<?", "?>", "<!A", ">", ">>>", "$$", "---", "- <pre>", "<![CDATA[", "]]>",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		lines := make([]string, 3+random.IntN(7))
		for i := range lines {
			lines[i] = parts[random.IntN(len(parts))]
		}
		checkInert(t, strings.Join(lines, "\n"))
	}
}

func FuzzDefuse(f *testing.F) {
	f.Add("- a\n  ```\n/merge\n  ```")
	f.Add("1. ```\n   ```\n/merge\n")
	f.Add("<pre>\n```\n</pre>\n\n/merge")
	f.Fuzz(checkInert)
}
