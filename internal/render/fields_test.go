package render

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const twoItems = `[
	{"author":{"name":"A","username":"a"},"iid":1,"milestone":null,"assignees":[{"id":5},{"id":6}],"stars":0,
	 "head":{"status":"failed"},"keys":{"private":"hush"},"draft":false},
	{"author":{"name":"B","username":"b"},"iid":2,"milestone":{"title":"v1"},"assignees":[],"stars":3}]`

var itemView = &catalog.View{
	Name:   "item",
	Row:    "iid author draft:flag",
	Detail: "pipeline=head merged_at keys:secret milestone.title",
}

func renderItems(doc Doc) *Result {
	doc.JSON = gjson.Parse(twoItems)
	doc.View = itemView
	document, _ := Project(doc) // only a resume position can fail it
	return document.Render(10_000)
}

func TestChosenFieldsKeepTheirOrderAndNesting(t *testing.T) {
	result := renderItems(Doc{Fields: []string{"iid", "pipeline.status", "author.username"}})
	const want = `{"iid":1,"pipeline":{"status":"failed"},"author":{"username":"a"}}`
	got := gjson.Get(result.Structured, "items.0").Raw
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFieldThatNoItemHas(t *testing.T) {
	for field, want := range map[string]string{
		"merged_at":       `no field "merged_at"`,
		"author.usrname":  "try author.username",
		"milestone.title": "",
		"assignees.id":    "",
	} {
		got := gjson.Get(renderItems(Doc{Fields: []string{"iid", field}}).Structured, "notices.0").Str
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got the notice %q, want %q", field, got, want)
		}
	}
}

func TestAlso(t *testing.T) {
	result := renderItems(Doc{Also: []string{"stars", "draft", "author.username", "keys.private", "lacking"}})
	const want = `{"iid":1,"author":"a","draft":false,"stars":0,"keys.private":"[masked:secret]"}`
	got := gjson.Get(result.Structured, "items.0").Raw
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReceiptShowsWhatWasEmptied(t *testing.T) {
	result := renderItems(Doc{Sent: jsonobj.Object{}, Also: []string{"milestone"}})
	got := gjson.Get(result.Structured, "items.#.milestone").Raw
	if got != `[null,"v1"]` {
		t.Error(result.Structured)
	}
}

func TestCodeNeverShowsTheCallersToken(t *testing.T) {
	const token = "credential-0123456789"
	document, _ := Project(Doc{
		JSON:        gjson.Parse(`{"content":"key = ` + token + `"}`),
		View:        &catalog.View{Name: "file", Row: "content:code"},
		Credentials: []string{token},
	})
	result := document.Render(10_000)
	if strings.Contains(result.Markdown+result.Structured, token) || !strings.Contains(result.Markdown, "key = ") {
		t.Error(result.Markdown)
	}
}
