package policy_test

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// FuzzDefuse has an independent Markdown parser look for what GitLab would run: a command that starts a line of a top-level paragraph.
func FuzzDefuse(f *testing.F) {
	for _, seed := range []string{"a\n/merge", "```\n/merge\n```\n/merge", "- a\n  ```\n/merge\n  ```", "~~~~\n~~~\n/merge", "<pre>\n```\n</pre>\n\n/merge", "1. ```\n   ```\n/merge\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		inert, commands := policy.Defuse(body)
		if (commands == nil) != (inert == body) ||
			strings.ReplaceAll(inert, `\`, "") != strings.ReplaceAll(body, `\`, "") {
			t.Fatalf("%q became %q, with %v", body, inert, commands)
		}
		source := []byte(strings.ReplaceAll(inert, "\r", ""))
		for block := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); block != nil; block = block.NextSibling() {
			for i := 0; block.Kind() == ast.KindParagraph && i < block.Lines().Len(); i++ {
				line := block.Lines().At(i)
				if words := strings.TrimRight(
					string(line.Value(source)),
					" \t\n",
				); words == "/merge" &&
					(line.Start == 0 || source[line.Start-1] == '\n') {
					t.Fatalf("%q became %q, which still merges", body, inert)
				}
			}
		}
	})
}
