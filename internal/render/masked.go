package render

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// Masker gives a question the fields of an item that it reads, just as fields=["*"] would show them.
// So no filter, order or count can tell more about a secret than a result does.
type Masker struct {
	projector *projector
	keys      []string
}

// NewMasker prepares for the items of a Doc, of which only the top-level keys are wanted. A key may also
// be the name of one of the view's fields.
func NewMasker(d Doc, keys []string) *Masker {
	d.Fields = []string{catalog.Rest}
	d.Sent = nil
	return &Masker{projector: newProjector(&d), keys: keys}
}

// Mask returns the item as a JSON object. A target that is not empty becomes its field of that name.
func (m *Masker) Mask(item gjson.Result, target string) gjson.Result {
	p := m.projector
	var fields []node
	for _, key := range m.keys {
		var field node
		switch value := child(item, key); {
		case key == targetField && target != "":
			field = leaf(word, secret.MaskText(target), catalog.Plain)
		case value.Exists():
			field = p.generic(member{key, value, item.Raw}, p.styleOf(key))
		case key == "project" && item.Get("references.full").Exists(): // GitLab itself gives only the id
			field = leaf(word, secret.MaskText(spelling.ProjectOf(item.Get("references.full").Str)), catalog.Plain)
		default:
			field = m.viewField(item, key)
		}
		if field.kind != absent {
			fields = append(fields, field.named(key))
		}
	}
	masked := branch(object, fields)
	return gjson.Parse(string(appendJSON(nil, &masked)))
}

func (m *Masker) viewField(item gjson.Result, name string) node {
	all := m.projector.View.Fields(true)
	at := slices.IndexFunc(all, func(f catalog.Field) bool { return f.Name == name })
	if at < 0 || !item.IsObject() {
		return node{}
	}
	shown := m.projector.viewed(item, all[at:at+1])
	if len(shown.children) == 0 {
		return node{}
	}
	return shown.children[0]
}
