package render

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// List joins pages by what each has to show, so that no raw page need be kept.
type List struct {
	projector *projector
	items     []node
	size      int
}

// NewList starts a list whose pages are shown as the document says.
func NewList(d Doc) *List { return &List{projector: newProjector(&d)} }

// Add appends a page's items, and returns about how many bytes the list now takes from the resume position on.
func (l *List) Add(items []gjson.Result) (size int) {
	l.projector.JSON = jsonobj.List(items)
	shown := l.projector.document()
	detach(&shown)
	for _, item := range shown.children {
		if len(l.items) >= l.projector.Resume.First() {
			l.size += item.size
		}
		l.items = append(l.items, item)
	}
	return l.size
}

func detach(n *node) {
	n.name = strings.Clone(n.name)
	n.text = strings.Clone(n.text)
	for i := range n.children {
		detach(&n.children[i])
	}
}
