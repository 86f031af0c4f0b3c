package bind

import (
	"fmt"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// The limits on one call's arguments. Each is above real use, and docs/calling.md states it.
const (
	MaxBytes   = 12 << 20
	MaxNesting = 32
	MaxItems   = 10_000 // that max_items may ask for

	maxNames   = 1000 // in the call, and in each object
	maxPerPage = 100

	maxWords   = 1000 // in a list of strings or numbers
	maxObjects = 5000 // in a list of objects, such as the files of a commit
	maxFields  = 200

	maxWordBytes    = 4 << 10 // an id, a name, a path, a number, a date
	maxFilterBytes  = 8 << 10 // a string of a read, which travels in the URL
	maxStringBytes  = 4 << 20 // GitLab's longest text has 1,048,576 characters
	maxFieldBytes   = 300
	maxAlternatives = 100 // of a search that is run here

	maxProblems = 8 // that one error lists
)

func maxLength(list *catalog.Param) int {
	switch {
	case list.Local && list.Name == "fields":
		return maxFields
	case list.Item.Type == catalog.Object || list.Item.Type == catalog.JSON:
		return maxObjects
	}
	return maxWords
}

func (b *binder) maxBytes(p *catalog.Param) int {
	switch {
	case p.Type == catalog.Text || p.Name == "content" || p.Name == "content_base64":
		return MaxBytes
	case p.Name == "fields":
		return maxFieldBytes
	case p.Type != catalog.String || p.InPath || p.Enum != nil || p.Names != catalog.NoEntity:
		return maxWordBytes
	case b.Action.Effect == catalog.Read && !b.sendsBody():
		return maxFilterBytes
	}
	return maxStringBytes
}

// sendsBody tells the reads whose text is a document rather than a filter.
func (b *binder) sendsBody() bool {
	if len(b.Action.Routes) == 0 {
		return b.Action.Params().Find("query") != nil
	}
	return b.Action.Routes[0].Method() == "POST"
}

func (b *binder) checkSize(p *catalog.Param, value string) error {
	limit := b.maxBytes(p)
	if len(value) > limit {
		return fmt.Errorf("has %d bytes, and the limit is %d", len(value), limit)
	}
	if p.Local && p.Name == "search" && strings.Count(value, "|") >= maxAlternatives {
		return fmt.Errorf("has more than the limit of %d alternatives", maxAlternatives)
	}
	return nil
}
