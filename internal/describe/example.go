package describe

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/find"
)

// Example is a whole call that shows a question about a list, many targets, or both.
type Example struct {
	Action string    `json:"action"`
	Params arguments `json:"params"`
}

type arguments = map[string]any

// source is the form of each that takes its targets from a list.
type source struct {
	From   string    `json:"from"`
	Params arguments `json:"params"`
}

// exampleFor returns nil if the query asks for nothing that the action needs these options for.
func exampleFor(a *catalog.Action, wish find.Wish, allowed func(*catalog.Action) bool) *Example {
	params := leastArguments(a, wish)
	var question arguments
	if a.Options().Find("group_by") != nil {
		question = questionFor(a, wish)
	}
	many := addTargets(params, a, wish, allowed)
	if !many && question == nil {
		return nil
	}
	maps.Copy(params, question)
	return &Example{Action: a.ID, Params: params}
}

// leastArguments returns placeholders for what the action requires, and one change if it would make none.
func leastArguments(a *catalog.Action, wish find.Wish) arguments {
	own := a.Params()
	params := placeholders(a)
	switch {
	case own.Find("state_event") != nil && wish.Mentions("close"):
		params["state_event"] = "close"
	case own.Find("add_labels") != nil:
		params["add_labels"] = "LABEL"
	case a.ID == "repository.edit":
		params["edits"] = []arguments{{"path": "PATH", "old_text": "OLD", "new_text": "NEW"}}
		params["start_branch"] = "main"
		params["create_merge_request"] = true
	case a.Domain == "search" && own.Find("group_id") != nil: // not every GitLab can search everywhere
		params["group_id"] = "my-group"
	case a.Updates() && a.AnyOf == nil && own.Find("description") != nil:
		params["description"] = "TEXT"
	}
	level := own.Find("access_level")
	if level != nil && level.Required {
		params[level.Name] = "developer"
	}
	return params
}

func placeholders(a *catalog.Action) arguments {
	own := a.Params()
	params := examples(own)
	for _, set := range a.AnyOf {
		params[set[0]] = example(own.Find(set[0]))
	}
	for name := range params {
		switch p := own.Find(name); {
		case p.Type == catalog.Array:
		case p.Names == catalog.User:
			params[name] = "USERNAME"
		case p.Names == catalog.Project:
			params[name] = "my-group/my-project"
		}
	}
	return params
}

// thingOf returns what people call the object that an id names.
func thingOf(id string) string {
	switch id {
	case "merge_request_iid":
		return "mr"
	case "discussion_id":
		return "thread"
	case "sha":
		return "commit"
	}
	thing, _, _ := strings.Cut(id, "_")
	return thing
}

// addTargets puts many targets in place of the action's own id, if the query asks for that.
func addTargets(params arguments, a *catalog.Action, wish find.Wish, allowed func(*catalog.Action) bool) bool {
	if a.Options().Find("each") == nil {
		return false
	}
	id := ownID(a, params)
	writes := a.Effect != catalog.Read
	wish.Many = wish.Many || id != "" && wish.IsAboutMany(thingOf(id))
	if writes && wish.Many && id == "user_id" && !wish.Projects {
		params[id] = []string{"USERNAME", "ANOTHER"}
		return true
	}
	list := listOfTargets(a, id, wish)
	if list == nil || !allowed(list) {
		if !writes || !wish.Many || id == "" || id == "project_id" || id == "group_id" {
			return false
		}
		params["each"] = []arguments{ownArguments(params, id), {id: "ANOTHER"}}
		return true
	}
	each := source{From: list.ID, Params: placeholders(list)}
	if list.View == nil || list.View.Name != "project" {
		delete(params, id)
	}
	delete(params, "project_id") // the items or the list say which
	narrow(each.Params, list, wish, writes)
	params["each"] = each
	return true
}

// ownArguments takes what belongs to one target out of the shared arguments.
func ownArguments(params arguments, id string) arguments {
	own := arguments{id: params[id]}
	delete(params, id)
	return own
}

// ownID returns the last id among the arguments, which is the innermost.
func ownID(a *catalog.Action, params arguments) (id string) {
	for _, p := range a.Params() {
		_, given := params[p.Name]
		if given && p.IsID() && (p.InPath || id == "" || p.Names == catalog.User || strings.HasSuffix(p.Name, "_iid")) {
			id = p.Name
		}
	}
	return id
}

// targetLists has the list whose items supply an id: within a project, and within a group if there is one.
var targetLists = []struct{ id, ofProject, ofGroup string }{
	{"issue_iid", "issue.list", "issue.list_group"},
	{"merge_request_iid", "merge_request.list", "merge_request.list_group"},
	{"branch_name", "branch.list", ""},
	{"tag_name", "tag.list", ""},
	{"sha", "repository.commit_list", ""},
	{"pipeline_id", "pipeline.list", ""},
	{"job_id", "job.list_project", ""},
}

// listOfTargets returns the list that each should take its targets from, or nil.
func listOfTargets(a *catalog.Action, id string, wish find.Wish) *catalog.Action {
	asksOfMany := wish.Counts || wish.Ranks || wish.Measures
	for _, lists := range targetLists {
		switch {
		case lists.id != id || !takesOnly(a, id):
		case wish.Projects && lists.ofGroup != "":
			return catalog.Get(lists.ofGroup)
		case !wish.Projects && a.Effect != catalog.Read && wish.Many,
			!wish.Projects && a.Effect == catalog.Read && id == "sha" && asksOfMany:
			return catalog.Get(lists.ofProject)
		}
	}
	project := a.Params().Find("project_id")
	ofManyProjects := wish.Projects || wish.Many && id == "project_id" && wish.IsAboutMany("project")
	numbered := id != "" && a.Params().Find(id).Type == catalog.Int && a.Params().Find(id).Names == catalog.NoEntity
	switch {
	case !ofManyProjects || numbered || project == nil || !project.Required:
		return nil
	case (wish.Mentions("user") || wish.Mentions("person")) && id == "project_id" && !wish.Mentions("group"):
		return catalog.Get("project.list_user_projects")
	}
	return catalog.Get("group.projects")
}

// takesOnly reports whether the id and a project's are all that the action's route names.
func takesOnly(a *catalog.Action, id string) bool {
	return !slices.ContainsFunc(a.Params(), func(p catalog.Param) bool {
		return p.InPath && p.Required && p.Name != id && p.Name != "project_id"
	})
}

// narrow shows how to choose among a list's items.
func narrow(params arguments, list *catalog.Action, wish find.Wish, writes bool) {
	kind := kindOf(list)
	filter, named := pick(kind.filters, wish)
	switch {
	case list.ID == "group.projects":
		params["include_subgroups"] = true
	case kind.name == "project":
	case kind.name == "issue" || kind.name == "merge_request":
		params["state"] = "opened"
		if named {
			params["where"] = filter
		}
	case writes:
		params["where"] = cmp.Or(filter, "name ~ TEXT")
	default:
		params["top"] = 100
	}
}
