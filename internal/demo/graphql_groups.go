package demo

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
)

func (c *call) groupNode(group object) object {
	if group == nil {
		return nil
	}
	return object{
		"__typename":  "Group",
		"id":          groupGlobalID(group),
		"name":        group["name"],
		"path":        group["path"],
		"fullName":    group["full_name"],
		"fullPath":    group["full_path"],
		"description": group["description"],
		"visibility":  group["visibility"],
		"webUrl":      group["web_url"],
		"projects":    c.projectsIn(group.str("full_path")),
		"parent": resolver(func(object) any {
			return c.groupNode(find(c.root.list(".groups"), "id", group.str("parent_id")))
		}),
	}
}

func groupGlobalID(group object) string { return "gid://gitlab/Group/" + group.str("id") }

func (c *call) groupConnection(args object) any {
	groups := where(c.groupsUnder(args), func(group object) bool {
		return (!args.is("topLevelOnly") || group["parent_id"] == nil) &&
			cmp.Or(args.str("visibilityLevel"), group.str("visibility")) == group.str("visibility") &&
			(args["ids"] == nil || slices.Contains(args.strs("ids"), groupGlobalID(group))) &&
			mentions(object{"name": group["name"], "path": group["full_path"]}, args.str("search"))
	})
	slices.SortStableFunc(groups, func(a, b object) int { return strings.Compare(a.str("name"), b.str("name")) })
	return connection(groups, args, c.groupNode)
}

func (c *call) groupsUnder(args object) []object {
	groups := c.visible(c.root.list(".groups"))
	path := args.str("parentPath")
	if path == "" {
		return groups
	}
	parent := find(groups, "full_path", path)
	if parent == nil {
		panic(queryError("Could not find parent group with path " + path))
	}
	if args.is("includeSubgroups") {
		return below(groups, "full_path", parent)
	}
	return having(groups, "parent_id", parent.str("id"))
}

// connection returns the page of items that the arguments first and after ask for.
func connection(items []object, args object, node func(object) object) object {
	cursors := each(items, func(item object) string {
		return base64.RawURLEncoding.EncodeToString([]byte(`{"id":"` + item.str("id") + `"}`))
	})
	start := slices.Index(cursors, args.str("after")) + 1
	if start == 0 && args.str("after") != "" {
		panic(queryError("Please provide a valid cursor"))
	}
	size := min(cmp.Or(max(args.num("first"), 0), maxPageSize), maxPageSize)
	end := min(start+size, len(items))
	info := object{"hasNextPage": end < len(items), "hasPreviousPage": start > 0, "startCursor": nil, "endCursor": nil}
	if end > start {
		info.set(object{"startCursor": cursors[start], "endCursor": cursors[end-1]})
	}
	return object{"count": len(items), "nodes": each(items[start:end], node), "pageInfo": info}
}
