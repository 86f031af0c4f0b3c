package demo

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

const inMR = inProject + "/merge_requests/{mr}"

func (g *GitLab) mergeRequestRoutes() {
	g.collect(collection{
		noun:        "Merge Request",
		keys:        "iid",
		required:    "source_branch target_branch title",
		newestFirst: true,
		created:     newMergeRequest,
		fields:      `{"title":"", "description":null, "target_branch":"", "squash":false, "discussion_locked":null}`,
		saved: func(c *call, mr object) {
			if c.params.has("target_branch") {
				c.newVersion(mr)
			}
			if c.params.has("remove_source_branch") {
				mr["force_remove_source_branch"] = c.params.is("remove_source_branch")
			}
			saveIssuable(c, mr)
			c.assign(mr, "reviewer", "review_requested")
		},
	}, inProject+"/merge_requests")
	g.list(inMR+"/diffs", func(c *call) []object { return latestVersion(c.owner).list(".diffs") })
	g.list(inMR+"/commits", func(c *call) []object { return latestVersion(c.owner).list(".commits") })
	g.list(inMR+"/versions", func(c *call) []object { return reversed(c.owner.list(".versions")) })
	g.list(
		inMR+"/pipelines",
		func(c *call) []object { return having(c.pipelines(), "ref", c.owner.str("source_branch")) },
	)
	g.list(inMR+"/reviewers", func(c *call) []object {
		return each(c.owner.list("reviewers"), func(user object) object {
			state := "unreviewed"
			if find(c.owner.list(".approvers"), "id", user.str("id")) != nil {
				state = "approved"
			}
			return object{"user": user, "state": state, "created_at": c.owner["created_at"]}
		})
	})
	for _, route := range []string{"/closes_issues", "/related_issues"} {
		g.list(inMR+route, (*call).closedIssues)
	}
	g.handle("GET "+inMR+"/changes", func(c *call) any {
		return c.owner.with(object{"changes": latestVersion(c.owner).list(".diffs"), "overflow": false})
	})
	g.handle(
		"GET "+inMR+"/raw_diffs",
		func(c *call) any { return download{"text/plain", patch(latestVersion(c.owner).list(".diffs"))} },
	)
	g.handle("GET "+inMR+"/versions/{key}", func(c *call) any {
		version := must(c.owner.list(".versions"), "id", c.path("key"), "Version")
		return version.with(object{"commits": version[".commits"], "diffs": version[".diffs"]})
	})
	g.handle("POST "+inMR+"/pipelines", func(c *call) any {
		return c.newPipeline(
			c.owner.str("source_branch"),
			c.commit(c.owner.str("sha")),
			"merge_request_event",
			jobPlan(""),
		)
	})
	g.handle("GET "+inMR+"/approvals", approvals)
	g.handle("POST "+inMR+"/approve", func(c *call) any {
		if c.checkSHA(); find(c.owner.list(".approvers"), "id", c.actor.str("id")) != nil {
			panic(refuse(http.StatusUnauthorized, "401 Unauthorized")) // GitLab's answer to a second approval
		}
		c.owner.add(".approvers", c.actor)
		c.event("approved", c.owner)
		return approvals(c)
	})
	g.handle("POST "+inMR+"/unapprove", func(c *call) any {
		c.owner.remove(
			".approvers",
			"id",
			must(c.owner.list(".approvers"), "id", c.actor.str("id"), "Approval").str("id"),
		)
		return approvals(c)
	})
	g.handle("PUT "+inMR+"/merge", merge)
}

func newMergeRequest(c *call, mr object) {
	source := c.param("source_branch")
	for _, field := range []string{"source_branch", "target_branch"} {
		if c.repository().branches[c.param(field)] == nil {
			panic(refuse(http.StatusBadRequest, object{field: []string{"does not exist"}}))
		}
	}
	if source == c.param("target_branch") {
		panic(refuse(http.StatusBadRequest, []string{"You can't use same project/branch for source and target"}))
	}
	if open := find(
		having(c.project.list(".merge_requests"), "state", "opened"),
		"source_branch",
		source,
	); open != nil {
		panic(
			refuse(
				http.StatusConflict,
				[]string{"Another open merge request already exists for this source branch: !" + open.str("iid")},
			),
		)
	}
	c.newIssuable(mr, "MergeRequest", "merge_requests", "!")
	mr.set(object{
		"source_branch":                source,
		"source_project_id":            c.project["id"],
		"target_project_id":            c.project["id"],
		"reviewers":                    []object{},
		"user":                         object{"can_merge": true},
		"merged_at":                    nil,
		"merge_user":                   nil,
		"merge_commit_sha":             nil,
		"merge_when_pipeline_succeeds": false,
		"force_remove_source_branch":   false,
		"draft": live(
			func() any { return strings.HasPrefix(strings.ToLower(mr.str("title")), "draft:") },
		),
		"head_pipeline":                 live(func() any { return find(c.pipelines(), "ref", source) }),
		"blocking_discussions_resolved": live(func() any { return find(notesOf(mr), "resolved", "false") == nil }),
		"detailed_merge_status":         live(func() any { return c.mergeStatus(mr) }),
		"has_conflicts": live(
			func() any { return mr.str("state") == "opened" && c.mergedFiles(mr) == nil },
		),
	})
}

func latestVersion(mr object) object { return first(reversed(mr.list(".versions"))) }

func (c *call) newVersion(mr object) {
	head, start := c.branchHead(mr.str("source_branch")), c.branchHead(mr.str("target_branch"))
	base := mergeBase(head, start)
	files := diffs(base, head)
	mr.add(".versions", object{
		"id": c.nextID(
			"Version",
		),
		"merge_request_id": mr["id"],
		"created_at":       c.timestamp(),
		"state":            "collected",
		"real_size":        text(len(files)),
		"base_commit_sha":  base.sha,
		"start_commit_sha": start.sha,
		"head_commit_sha":  head.sha,
		".diffs":           files,
		".commits":         each(head.since(start), (*commit).shown),
	})
	mr.set(object{
		"sha": head.sha, "changes_count": text(len(files)), "updated_at": c.timestamp(),
		"diff_refs": object{"base_sha": base.sha, "start_sha": start.sha, "head_sha": head.sha},
	})
}

// mergedFiles returns the tree that merging would give, or nil on a conflict.
func (c *call) mergedFiles(mr object) map[string]string {
	head, target := c.lookup(mr.str("sha")), c.lookup(mr.str("target_branch"))
	files, _ := apply(mergeBase(head, target), head, target)
	return files
}

func (c *call) mergeStatus(mr object) string {
	pipeline, needsPipeline := mr.obj("head_pipeline").
		str("status"),
		c.project.is(
			"only_allow_merge_if_pipeline_succeeds",
		)
	switch {
	case mr.str("state") != "opened":
		return "not_open"
	case mr.is("draft"):
		return "draft_status"
	case mr.num("changes_count") == 0 || c.repository().branches[mr.str("source_branch")] == nil:
		return "commits_status"
	case mr.is("has_conflicts"):
		return "conflict"
	case c.project.is("only_allow_merge_if_all_discussions_are_resolved") && !mr.is("blocking_discussions_resolved"):
		return "discussions_not_resolved"
	case needsPipeline && pipeline == "running":
		return "ci_still_running"
	case needsPipeline && pipeline != "success":
		return "ci_must_pass"
	}
	return "mergeable"
}

func approvals(c *call) any {
	approvers := c.owner.list(".approvers")
	mine := find(approvers, "id", c.actor.str("id")) != nil
	return object{
		"approved": len(approvers) > 0, "user_has_approved": mine, "user_can_approve": !mine,
		"approved_by": each(approvers, func(user object) object { return object{"user": user} }),
	}
}

func (c *call) checkSHA() {
	if head := c.owner.str("sha"); cmp.Or(c.param("sha"), head) != head {
		panic(refuse(http.StatusConflict, "SHA does not match HEAD of source branch: "+head))
	}
}

func merge(c *call) any {
	mr := c.owner
	if c.mergeStatus(mr) != "mergeable" {
		panic(refuse(http.StatusMethodNotAllowed, "405 Method Not Allowed"))
	}
	c.checkSHA()
	source, target := mr.str("source_branch"), mr.str("target_branch")
	message := "Merge branch '" + source + "' into '" + target + "'\n\n" + mr.str(
		"title",
	) + "\n\nSee merge request " + mr.obj("references").
		str("full")
	k := c.newCommit(
		cmp.Or(c.param("merge_commit_message"), message),
		c.mergedFiles(mr),
		c.branchHead(target),
		c.commit(mr.str("sha")),
	)
	mr.set(
		object{
			"state":            "merged",
			"merged_at":        c.timestamp(),
			"updated_at":       c.timestamp(),
			"merge_user":       c.actor,
			"merged_by":        c.actor,
			"merge_commit_sha": k.sha,
		},
	)
	c.push(target, k)
	c.event("accepted", mr)
	for _, issue := range having(c.closedIssues(), "state", "opened") {
		c.close(issue)
	}
	if c.params.is("should_remove_source_branch") || mr.is("force_remove_source_branch") {
		delete(c.repository().branches, source)
	}
	return mr
}

func (c *call) closedIssues() []object {
	return where(c.project.list(".issues"), func(issue object) bool { return closes(c.owner, issue) })
}

func closes(mr, issue object) bool {
	words := strings.Fields(strings.ToLower(mr.str("description")))
	for i := 1; i < len(words); i++ {
		if slices.Contains([]string{"closes", "fixes", "resolves"}, words[i-1]) &&
			strings.TrimRight(words[i], ".,") == "#"+issue.str("iid") {
			return true
		}
	}
	return false
}
