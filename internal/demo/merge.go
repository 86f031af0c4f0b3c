package demo

import (
	"cmp"
	"net/http"
)

func (g *GitLab) mergeRoutes() {
	g.handle("PUT "+inMR+"/merge", merge)
	g.handle("POST "+inMR+"/cancel_merge_when_pipeline_succeeds", func(c *call) any {
		if !c.owner.is("merge_when_pipeline_succeeds") {
			return object{"status": "error", "message": "Can't cancel the automatic merge", "http_status": 406}
		}
		c.owner.set(object{"merge_when_pipeline_succeeds": false, "merge_user": nil, ".auto_merge": nil})
		c.project.remove(".cars", ".iid", c.owner.str("iid"))
		return object{"status": "success"}
	})
	g.list(inProject+"/merge_trains", func(c *call) []object { return c.project.list(".cars") })
	g.handle("POST "+inProject+"/merge_trains/merge_requests/{mr}", func(c *call) any {
		c.checkSHA()
		if !c.project.is("merge_trains_enabled") || c.mergeStatus(c.owner) != "mergeable" {
			panic(refuse(http.StatusBadRequest, "Failed to merge"))
		}
		c.turnOnSquash(c.owner)
		c.board(c.owner)
		return c.project.list(".cars")
	})
}

// mergedFiles returns the tree that merging would give, or nil on a conflict.
func (c *call) mergedFiles(mr object) map[string]string {
	target := c.lookup(mr.str("target_branch"))
	files, _ := apply(mergeBase(headOf(mr), target), headOf(mr), target)
	return files
}

func isEmpty(mr object) bool {
	return latestVersion(mr).str("state") == "empty" || sourceBranchOf(mr) == nil
}

// cannotBeMerged is what the entity calls has_conflicts. It also holds without any commits
// (app/services/merge_requests/mergeability_check_service.rb).
func (c *call) cannotBeMerged(mr object) bool {
	return mr.str("state") == "opened" && (isEmpty(mr) || c.mergedFiles(mr) == nil)
}

// mergeStatus names the first check that fails (app/services/merge_requests/mergeability/).
func (c *call) mergeStatus(mr object) string {
	switch {
	case mr.str("state") != "opened":
		return "not_open"
	case mr.is("draft"):
		return "draft_status"
	case isEmpty(mr):
		return "commits_status"
	case mr.is("has_conflicts"):
		return "conflict"
	case c.project.is("only_allow_merge_if_all_discussions_are_resolved") && !mr.is("blocking_discussions_resolved"):
		return "discussions_not_resolved"
	case !c.project.is("only_allow_merge_if_pipeline_succeeds"):
		return "mergeable"
	}
	switch mr.obj(".head_pipeline").str("status") {
	case "success":
		return "mergeable"
	case "running":
		return "ci_still_running"
	}
	return "ci_must_pass"
}

func (c *call) squashes(mr object) bool {
	option := c.project.str("squash_option")
	return option == "always" || option != "never" && mr.is("squash")
}

// turnOnSquash is all that the routes for merging do with squash: false changes nothing
// (build_merge_params in lib/api/merge_requests.rb).
func (c *call) turnOnSquash(mr object) {
	if c.params.is("squash") {
		mr["squash"] = true
	}
}

func (c *call) checkSHA() {
	head := c.owner.str("sha")
	if cmp.Or(c.param("sha"), head) != head {
		panic(refuse(http.StatusConflict, "SHA does not match HEAD of source branch: "+head))
	}
}

func merge(c *call) any {
	mr := c.owner
	auto := c.params.is("merge_when_pipeline_succeeds") || c.params.is("auto_merge") && c.since("17.11")
	waits := auto && mr.obj(".head_pipeline").str("status") == "running"
	status := c.mergeStatus(mr)
	if status != "mergeable" && (!waits || status != "ci_still_running") {
		panic(refuse(http.StatusMethodNotAllowed, "405 Method Not Allowed"))
	}
	c.checkSHA()
	c.turnOnSquash(mr)
	switch {
	// Every other request skips the train (execute_merge in lib/api/merge_requests.rb).
	case auto && c.project.is("merge_trains_enabled") && c.since("19.1"):
		c.board(mr)
	case waits:
		mr.set(object{"merge_when_pipeline_succeeds": true, "merge_user": c.actor, ".auto_merge": c.params})
	default:
		c.mergeNow(mr, c.params)
	}
	return detailed(mr)
}

// board puts a merge request on the train, which never leaves in the sample.
func (c *call) board(mr object) {
	mr.set(object{"merge_when_pipeline_succeeds": true, "merge_user": c.actor})
	c.project.add(".cars", object{
		"id":            c.nextID("Car"),
		"merge_request": mr.only("id iid project_id title description state created_at updated_at web_url"),
		"user":          c.actor,
		"pipeline":      nil,
		"target_branch": mr["target_branch"],
		"status":        "idle",
		"created_at":    c.timestamp(),
		"updated_at":    c.timestamp(),
		"merged_at":     nil,
		"duration":      nil,
		".iid":          mr["iid"],
	})
}

// finishAutoMerge stands in for GitLab's background job.
func (c *call) finishAutoMerge(mr object) {
	options := mr.obj(".auto_merge")
	if options == nil || mr.obj(".head_pipeline").str("status") != "success" || c.mergeStatus(mr) != "mergeable" {
		return
	}
	reader := c.actor
	c.actor = mr.obj("merge_user")
	c.mergeNow(mr, options)
	c.actor = reader
}

func (c *call) mergeNow(mr, options object) {
	source := mr.str("source_branch")
	target := mr.str("target_branch")
	head := headOf(mr)
	if c.squashes(mr) {
		message := cmp.Or(options.str("squash_commit_message"), mr.str("title"))
		head = c.newCommit(message, head.files, mergeBase(head, c.branchHead(target)))
		mr["squash_commit_sha"] = head.sha
	}
	if c.project.str("merge_method") != "ff" || !head.contains(c.branchHead(target)) {
		message := "Merge branch '" + source + "' into '" + target + "'\n\n" + mr.str("title") +
			"\n\nSee merge request " + mr.obj("references").str("full")
		message = cmp.Or(options.str("merge_commit_message"), message)
		head = c.newCommit(message, c.mergedFiles(mr), c.branchHead(target), head)
		mr["merge_commit_sha"] = head.sha
	}
	mr.set(object{"merged_at": c.timestamp(), "merge_user": c.actor, "merged_by": c.actor})
	c.setState(mr, "merged", "merged")
	c.push(target, head)
	c.event("accepted", mr)
	if target == c.project.str("default_branch") {
		for _, issue := range having(c.closedIssues(mr), "state", "opened") {
			c.close(issue)
		}
	}
	removes := mr.is("force_remove_source_branch")
	if options.has("should_remove_source_branch") {
		removes = options.is("should_remove_source_branch")
	}
	if removes {
		delete(repositoryOf(mr.obj(".source")).branches, source)
	}
}
