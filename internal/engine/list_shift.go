package engine

import (
	"cmp"
	"hash/maphash"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// This file tells which items of a page are new, and whether the list has shifted under its reader.

// hasAll reports whether GitLab's total shows that no item was passed over.
func (l *list) hasAll() bool { return l.maxTotal > 0 && len(l.seen) >= l.maxTotal }

// newestFirst returns the time field by which the list descends, or "".
func (s *step) newestFirst() string {
	if s.Args.Has("order_by") || s.Args.Has("sort") || s.Args.Has("order") {
		return ""
	}
	return s.Action.NewestFirst
}

// unseen returns a page's new items, and how many of its others this very pass has met before.
func (l *list) unseen(reply *Reply) (fresh []gjson.Result, repeated int) {
	if !reply.JSON.IsArray() {
		return nil, 0
	}
	l.maxTotal = max(l.maxTotal, totalOf(reply.Paging))
	var keys []uint64
	for _, item := range reply.JSON.ForEach {
		key := l.keyOf(item)
		keys = append(keys, key)
		switch l.seen[key] {
		case 0:
			fresh = append(fresh, item)
		case l.passes:
			repeated++
		}
	}
	// Equal items within one page are the list's own doing, so they count as seen only now.
	for _, key := range keys {
		l.seen[key] = l.passes
	}
	return fresh, repeated
}

// noteShift reports whether items moved between two numbered pages, and notes if any may be lost by it.
// Items that repeat are harmless as far as new ones account for them.
func (l *list) noteShift(reply, previous *Reply, repeated int) (moved bool) {
	if !previous.Paging.Next.Has("page") {
		return false
	}
	length := reply.listLength()
	before := previous.listLength()
	added := 0
	switch {
	case length > 0 && before > 0:
		added = length - before
	case l.step.newestFirst() != "": // nothing else moves such a list on
		added = repeated
	}
	l.shifted = l.shifted || repeated > added
	return repeated > 0 || added != 0
}

// listLength returns the length of the list that GitLab pages, before any filter of ours, or 0 if it is not known.
func (r *Reply) listLength() int { return totalOf(cmp.Or(r.unfiltered, r.Paging)) }

func totalOf(paging *render.Paging) int {
	if paging == nil || paging.Total == nil {
		return 0
	}
	return *paging.Total
}

// keyOf tells an item from the others of its list, and stays the same when the item is edited.
func (l *list) keyOf(item gjson.Result) uint64 {
	id := item.Get("id")
	switch id.Type {
	case gjson.Number:
		return maphash.String(l.seed, id.Raw)
	case gjson.String: // a Git object, which may be at several paths and in several projects
		return maphash.String(l.seed, id.Raw+item.Get("path").Raw+item.Get("project_id").Raw)
	}
	if item.Get("commit").IsObject() && item.Get("name").Exists() { // a branch or a tag, which a push changes
		return maphash.String(l.seed, item.Get("name").Raw+item.Get("tag_name").Raw+item.Get("web_url").Raw)
	}
	return maphash.String(l.seed, item.Raw)
}
