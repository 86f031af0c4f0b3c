package hook

import (
	"iter"
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// collect returns up to limit items of a list, and whether it has more. With an error it returns those before.
func collect(list iter.Seq2[gjson.Result, error], limit int) (items []gjson.Result, more bool, err error) {
	for item, err := range list {
		if err != nil || len(items) == limit {
			return items, err == nil, err
		}
		items = append(items, jsonobj.Clone(item))
	}
	return items, false, nil
}

// pageOf answers with a list that a hook has made whole. It is cut into pages only if the call names one.
// The list is made once, however many of its pages the call goes through.
func pageOf(c *engine.Call, name string, makeList func() ([]gjson.Result, error)) (*engine.Reply, error) {
	const defaultSize = 20
	key := name + string(c.Args.Without("page", "per_page").JSON())
	items, err := engine.Once(c, key, makeList)
	if err != nil {
		return nil, err
	}
	page := max(c.Args.Int("page"), 1)
	size := c.Args.Int("per_page")
	if size <= 0 && page == 1 {
		return &engine.Reply{Status: http.StatusOK, JSON: jsonobj.List(items)}, nil
	}
	if size <= 0 {
		size = defaultSize
	}
	pages := max((len(items)+size-1)/size, 1)
	paging := &render.Paging{Page: page, PerPage: size, PrevPage: page - 1, Total: new(len(items)), TotalPages: &pages}
	if page < pages {
		paging.Next = jsonobj.Object{}.With("page", page+1)
	}
	items = items[min(min(page-1, pages)*size, len(items)):]
	return &engine.Reply{Status: http.StatusOK, JSON: jsonobj.List(items[:min(size, len(items))]), Paging: paging}, nil
}

// changed returns an item with more members.
func changed(item gjson.Result, more jsonobj.Object) gjson.Result {
	return jsonobj.Of(item).Merged(more).Parsed()
}

// isEmptyList reports whether the reply is a list's first page and has no item.
func isEmptyList(c *engine.Call, reply *engine.Reply) bool {
	return reply.JSON.IsArray() && !reply.JSON.Get("0").Exists() && c.Args.Int("page") <= 1 && !c.Args.Has("page_token")
}
