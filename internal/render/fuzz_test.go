package render_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// FuzzRender covers projection, masking and cutting: any answer, fields and position give valid JSON within the budget.
func FuzzRender(f *testing.F) {
	long := strings.Repeat(`line https://u:p@h glpat-abcdefghijkl\n`, 200)
	f.Add(`[{"id":"a","notes":[{"id":1,"body":"`+long+`","author":{"username":"u","name":"U"}}]}]`, "", "")
	f.Add(`{"a":[[1,2],{"token":"x"}],"key":"k","value":3,"b":"-----BEGIN PRIVATE KEY-----\n"}`, "a.token,*", "")
	view := catalog.Get("mr_review.discussion_list").View
	f.Fuzz(func(t *testing.T, answer, fields, resume string) {
		at, err := render.ParsePosition(resume)
		if !json.Valid([]byte(answer)) || err != nil || len(fields) > 100 {
			return
		}
		doc := render.Doc{JSON: gjson.Parse(answer), View: view, Resume: at}
		if fields != "" {
			doc.Fields = strings.Split(fields, ",")
		}
		const budget = 4096
		document, err := render.Project(doc)
		if err != nil {
			return
		}
		result := document.Render(budget)
		if !json.Valid([]byte(result.Structured)) || max(len(result.Structured), len(result.Markdown)) > budget {
			t.Fatalf("%d and %d bytes: %s", len(result.Structured), len(result.Markdown), result.Structured)
		}
	})
}
