package demo

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// mutations returns those that have a REST route with the same effect. A refusal fails the rest of the query too.
func (c *call) mutations() object {
	fields := object{}
	for name, run := range map[string]func(input object){
		"branchDelete":            c.branchDelete,
		"commitCreate":            c.commitCreate,
		"createNote":              c.noteCreate,
		"discussionToggleResolve": c.discussionToggleResolve,
		"mergeRequestCreate":      c.mergeRequestCreate,
		"mergeRequestUpdate":      c.mergeRequestUpdate,
		"workItemBulkUpdate":      c.workItemBulkUpdate,
	} {
		fields[name] = resolver(func(args object) any {
			run(args.obj("input"))
			return object{"errors": []string{}}
		})
	}
	return fields
}

func projectRoute(input object) string {
	return "/projects/" + url.PathEscape(input.str("projectPath"))
}

func (c *call) branchDelete(input object) {
	c.rest(http.MethodDelete, projectRoute(input)+"/repository/branches/"+url.PathEscape(input.str("name")), object{})
}

func (c *call) commitCreate(input object) {
	actions := each(input.list("actions"), func(action object) object {
		return object{
			"action":    strings.ToLower(action.str("action")),
			"file_path": action["filePath"],
			"content":   action["content"],
		}
	})
	c.rest(http.MethodPost, projectRoute(input)+"/repository/commits", object{
		"branch":         input["branch"],
		"start_branch":   input["startBranch"],
		"commit_message": input["message"],
		"actions":        actions,
	})
}

func (c *call) mergeRequestCreate(input object) {
	c.rest(http.MethodPost, projectRoute(input)+"/merge_requests", object{
		"title":         input["title"],
		"source_branch": input["sourceBranch"],
		"target_branch": input["targetBranch"],
	})
}

func (c *call) mergeRequestUpdate(input object) {
	event := map[string]string{"CLOSED": "close", "OPEN": "reopen"}[input.str("state")]
	if event == "" {
		panic(lacks("mergeRequestUpdate for anything but the state"))
	}
	c.rest(http.MethodPut, projectRoute(input)+"/merge_requests/"+input.str("iid"), object{"state_event": event})
}

// issuableRoute returns the REST route of the issue or merge request that has a global id.
func (c *call) issuableRoute(globalID string) string {
	c.showsLarge = true // an id names its object, wherever that is
	table := "issues"
	if strings.Contains(globalID, "/MergeRequest/") {
		table = "merge_requests"
	}
	found := must(gather(c.root.list(".projects"), "."+table), "id", path.Base(globalID), "Resource")
	return "/projects/" + found.str("project_id") + "/" + table + "/" + found.str("iid")
}

func (c *call) noteCreate(input object) {
	route := c.issuableRoute(input.str("noteableId")) //nolint:misspell // GitLab's spelling.
	thread := input.str("discussionId")
	if thread != "" {
		route += "/discussions/" + path.Base(thread)
	}
	c.rest(http.MethodPost, route+"/notes", input.only("body"))
}

func (c *call) discussionToggleResolve(input object) {
	thread := path.Base(input.str("id"))
	requests := gather(c.root.list(".projects"), ".merge_requests")
	index := slices.IndexFunc(requests,
		func(mr object) bool { return find(mr.list(".discussions"), "id", thread) != nil })
	if index < 0 {
		panic(notFound("Discussion"))
	}
	route := c.issuableRoute("/MergeRequest/" + requests[index].str("id"))
	c.rest(http.MethodPut, route+"/discussions/"+thread, object{"resolved": input["resolve"]})
}

func (c *call) workItemBulkUpdate(input object) {
	labels := gather(slices.Concat(c.root.list(".groups"), c.root.list(".projects")), ".labels")
	names := each(input.obj("labelsWidget").strs("addLabelIds"), func(id string) string {
		return must(labels, "id", path.Base(id), "Label").str("name")
	})
	if len(names) == 0 {
		panic(lacks("workItemBulkUpdate for anything but adding labels"))
	}
	for _, id := range input.strs("ids") {
		c.rest(http.MethodPut, c.issuableRoute(id), object{"add_labels": names})
	}
}
