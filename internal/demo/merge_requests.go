package demo

import (
	"net/http"
	"slices"
	"strings"
)

const inMR = inProject + "/merge_requests/{mr}"

// A stored merge request has the fields of lists (lib/api/entities/merge_request_basic.rb).
// These are kept under a dot, and shown only for a single one (lib/api/entities/merge_request.rb).
const mergeRequestDetails = "changes_count diff_refs head_pipeline merge_error subscribed user"

func (g *GitLab) mergeRequestRoutes() {
	mergeRequests := collection{
		noun:     "Merge Request",
		required: "source_branch target_branch title",
		fields:   `{"title":"", "description":null, "target_branch":"", "squash":false, "discussion_locked":null}`,
		saved:    saveMergeRequest,
	}
	g.list(inProject+"/merge_requests", func(c *call) []object { return reversed(c.owner.list(".merge_requests")) })
	g.handle("POST "+inProject+"/merge_requests", func(c *call) any {
		source := c.project
		if c.params.has("target_project_id") {
			c.project = must(c.root.list(".projects"), "id", c.param("target_project_id"), "Project")
			c.owner = c.project
		}
		fromSource := mergeRequests
		fromSource.created = func(c *call, mr object) { c.newMergeRequest(mr, source) }
		return detailed(fromSource.create(c, ".merge_requests"))
	})
	g.handle("GET "+inMR, func(c *call) any {
		c.finishAutoMerge(c.owner)
		return detailed(c.owner)
	})
	g.handle("PUT "+inMR, func(c *call) any { return detailed(mergeRequests.update(c, c.owner)) })
	g.handle("DELETE "+inMR, func(c *call) any {
		c.project.remove(".merge_requests", "id", c.owner.str("id"))
		return nil
	})
	g.list(inMR+"/pipelines", func(c *call) []object {
		return each(c.pipelinesOf(c.owner), func(pipeline object) object { return pipeline.only(pipelineBasics) })
	})
	g.handle("POST "+inMR+"/pipelines", func(c *call) any {
		c.status = http.StatusOK
		return withoutName(c.newMergeRequestPipeline(c.owner))
	})
	g.list(inMR+"/closes_issues", func(c *call) []object { return each(c.closedIssues(c.owner), basicIssue) })
	g.list(inMR+"/related_issues", func(c *call) []object {
		c.routeSince("17.1")
		related := where(c.project.list(".issues"), func(issue object) bool { return refersTo(c.owner, issue) })
		return each(related, basicIssue)
	})
	g.versionRoutes()
	g.reviewerRoutes()
	g.mergeRoutes()
}

func mergeRequestRef(mr object) string { return "refs/merge-requests/" + mr.str("iid") + "/head" }

// detailed returns a merge request as the routes for a single one show it.
func detailed(mr object) object {
	details := object{}
	for name := range strings.FieldsSeq(mergeRequestDetails) {
		details[name] = mr["."+name]
	}
	return mr.with(details)
}

func (c *call) newMergeRequest(mr, source object) {
	branch := c.param("source_branch")
	c.checkBranches(source, branch, c.param("target_branch"))
	c.newIssuable(mr, "MergeRequest", "merge_requests", "!")
	draft := live(func() any { return isDraftTitle(mr.str("title")) })
	mr.set(object{
		"source_branch":                 branch,
		"source_project_id":             source["id"],
		"target_project_id":             c.project["id"],
		"reviewers":                     []object{},
		"merged_at":                     nil,
		"merge_user":                    nil,
		"merged_by":                     nil,
		"merge_commit_sha":              nil,
		"squash_commit_sha":             nil,
		"merge_when_pipeline_succeeds":  false,
		"force_remove_source_branch":    false,
		"draft":                         draft,
		"work_in_progress":              draft,
		"squash_on_merge":               live(func() any { return c.squashes(mr) }),
		"blocking_discussions_resolved": live(func() any { return find(notesOf(mr), "resolved", "false") == nil }),
		"detailed_merge_status":         live(func() any { return c.mergeStatus(mr) }),
		"has_conflicts":                 live(func() any { return c.cannotBeMerged(mr) }),
		".source":                       source,
		".review_states":                object{},
		".user":                         object{"can_merge": true},
		".subscribed":                   false,
		".head_pipeline":                live(func() any { return c.headPipeline(mr) }),
	})
	if source.num("id") != c.project.num("id") {
		mr["allow_collaboration"] = c.params.is("allow_collaboration")
	}
	if c.since("17.5") {
		mr["merge_after"] = nil
	}
}

func (c *call) checkBranches(source object, branch, target string) {
	sameProject := source.num("id") == c.project.num("id")
	switch {
	case !sameProject && source.obj("forked_from_project").num("id") != c.project.num("id"):
		panic(refuse(http.StatusUnprocessableEntity, []string{"Source project is not a fork of the target project"}))
	case repositoryOf(source).branches[branch] == nil:
		panic(refuse(http.StatusBadRequest, object{"source_branch": []string{"does not exist"}}))
	case c.repository().branches[target] == nil:
		panic(refuse(http.StatusBadRequest, object{"target_branch": []string{"does not exist"}}))
	case sameProject && branch == target:
		panic(refuse(http.StatusBadRequest, []string{"You can't use same project/branch for source and target"}))
	}
	open := find(openFrom(c.project, source, branch), "target_branch", target)
	if open != nil {
		message := "Another open merge request already exists for this source branch: !" + open.str("iid")
		panic(refuse(http.StatusConflict, []string{message}))
	}
}

// openFrom returns the target project's open merge requests from a branch of the source project.
func openFrom(target, source object, branch string) []object {
	return where(target.list(".merge_requests"), func(mr object) bool {
		return mr["source_branch"] == branch && mr["state"] == "opened" &&
			mr.num("source_project_id") == source.num("id")
	})
}

// isDraftTitle follows merge_request_draft in lib/gitlab/regex.rb.
func isDraftTitle(title string) bool {
	return slices.ContainsFunc([]string{"draft:", "[draft]", "(draft)"}, func(mark string) bool {
		return strings.HasPrefix(strings.ToLower(title), mark)
	})
}

func saveMergeRequest(c *call, mr object) {
	if c.params.has("target_branch") {
		c.newVersion(mr, c.branchHead(mr.str("target_branch")))
	}
	if c.params.has("remove_source_branch") {
		mr["force_remove_source_branch"] = c.params.is("remove_source_branch")
	}
	if c.params.has("merge_after") && c.since("17.8") {
		mr["merge_after"] = c.params["merge_after"]
	}
	if mr.has(".was_draft") && mr.is(".was_draft") != mr.is("draft") {
		state := "**ready**"
		if mr.is("draft") {
			state = "**draft**"
		}
		c.systemNote(mr, "marked this merge request as "+state)
	}
	mr[".was_draft"] = mr.is("draft")
	saveIssuable(c, mr)
	for _, reviewer := range c.assign(mr, "reviewer", "review_requested") {
		c.requestReview(mr, reviewer)
	}
}

func (c *call) closedIssues(mr object) []object {
	numbers := issueNumbers(mr, true)
	if numbers == nil {
		return []object{}
	}
	return where(c.project.list(".issues"), func(issue object) bool {
		return slices.Contains(numbers, issue.str("iid"))
	})
}

func closes(mr, issue object) bool { return slices.Contains(issueNumbers(mr, true), issue.str("iid")) }
func refersTo(mr, issue object) bool {
	return slices.Contains(issueNumbers(mr, false), issue.str("iid"))
}

// issueNumbers returns the issues that a merge request's description names, or only those that it closes.
func issueNumbers(mr object, closing bool) []string {
	var numbers []string
	previous := ""
	for word := range strings.FieldsSeq(strings.ToLower(mr.str("description"))) {
		number, isReference := strings.CutPrefix(strings.TrimRight(word, ".,"), "#")
		if isReference && (!closing || slices.Contains([]string{"closes", "fixes", "resolves"}, previous)) {
			numbers = append(numbers, number)
		}
		previous = word
	}
	return numbers
}
