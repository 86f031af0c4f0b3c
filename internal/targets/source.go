package targets

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// Source is the list that supplies targets, with its checked arguments.
type Source struct {
	Action *catalog.Action
	Args   jsonobj.Object
}

// filterFor returns what the item has for an optional parameter of a read, as a branch has for the ref of a list.
func (s Source) filterFor(p *catalog.Param, item gjson.Result) gjson.Result {
	isRef := p.Name == "ref" || p.Name == "ref_name"
	switch {
	case isRef && (s.lists("branch") || s.lists("tag")), p.Name == "labels" && s.lists("label"):
		return item.Get("name")
	case p.Name == "milestone" && s.lists("milestone"):
		return item.Get("title")
	case p.Name == "sha" && s.lists("commit"):
		return item.Get("id")
	}
	return gjson.Result{}
}

// idFor returns what the item has for a parameter, or nothing.
func (s Source) idFor(p *catalog.Param, item gjson.Result) gjson.Result {
	stem, kind := splitID(p.Name)
	first := func(paths ...string) gjson.Result {
		for _, path := range paths {
			value := item.Get(path)
			if value.Type == gjson.String || value.Type == gjson.Number {
				return value
			}
		}
		return gjson.Result{}
	}
	switch {
	case p.Name == "project_id":
		return projectOf(item)
	case p.Name == "group_id" && s.lists("group"), p.Name == "full_path":
		return first("path_with_namespace", "full_path")
	case p.Name == "sha" && s.lists("commit"):
		return first("id")
	case p.Name == "file_path":
		return first("file_path", "path", "new_path")
	case slices.Contains([]string{"branch", "branch_name", "ref"}, p.Name) && s.lists("branch"),
		slices.Contains([]string{"tag_name", "ref", "sha"}, p.Name) && s.lists("tag"):
		return first("name")
	case !p.IsID():
		return gjson.Result{}
	case kind == "name" && item.Get(p.Name).Exists(): // a release's own name is only its title
		return first(p.Name)
	case s.lists(stem) || s.listsAt(p):
		return first(kind, p.Name, "name")
	case p.InPath || kind == "id" || kind == "iid":
		return first(p.Name, stem+"."+kind)
	}
	return gjson.Result{}
}

// splitID takes a name such as merge_request_iid apart.
func splitID(name string) (stem, kind string) {
	at := strings.LastIndexByte(name, '_')
	if at <= 0 {
		return name, ""
	}
	return name[:at], name[at+1:]
}

// isDetour reports whether an optional parameter would name an object inside the item, such as a merge request's
// pipeline, although the action takes the item itself.
func (s Source) isDetour(params catalog.Params, p *catalog.Param, item gjson.Result) bool {
	namesItem := func(other catalog.Param) bool {
		stem, _ := splitID(other.Name)
		return other.IsID() && s.lists(stem)
	}
	stem, _ := splitID(p.Name)
	isInside := stem != "project" && !s.lists(stem) && item.Get(stem).IsObject()
	return !p.Required && isInside && slices.ContainsFunc(params, namesItem)
}

// projectOf prefers a project's path, which is how results name it.
func projectOf(item gjson.Result) gjson.Result {
	path := item.Get("path_with_namespace")
	if path.Exists() {
		return path
	}
	project := item.Get("project_id")
	if !project.Exists() {
		project = item.Get("pipeline.project_id")
	}
	return project
}

// lists reports whether the items are of a kind, such as merge_request, which ids are named after.
func (s Source) lists(kind string) bool {
	if s.Action.View == nil {
		return false
	}
	own := s.Action.View.Name
	switch own {
	case "member", "participant":
		own = "user"
	case "thread":
		own = "discussion"
	}
	return own == kind || strings.HasSuffix(own, "_"+kind)
}

// listsAt reports whether the parameter stands where the list's own route would go on to one item.
func (s Source) listsAt(p *catalog.Param) bool {
	if len(s.Action.Routes) == 0 || !p.InPath {
		return false
	}
	item := s.Action.Routes[0].Path() + "/:" + p.Name
	return slices.ContainsFunc(catalog.DomainNamed(s.Action.Domain).Actions(), func(a *catalog.Action) bool {
		return len(a.Routes) > 0 && a.Routes[0].Path() == item
	})
}
