package scenario

import (
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/mcptest"
)

const (
	branch   = "raise-the-limit"
	file     = "limits.txt"
	original = "name = sample\nretries = 1\ntimeout = 10\nqueue = 100\nworkers = 2\n"
	reviewed = "name = sample\nretries = 4\ntimeout = 30\nqueue = 100\nworkers = 2\n"
	ciConfig = "check:\n  script: cat limits.txt\n"
	onMR     = "merge_request_iid"
)

func (s scenario) project() {
	project := s.Call("project.create", params{
		"name":                   "service",
		"namespace_id":           s.ids["group_id"],
		"initialize_with_readme": true,
		"default_branch":         "main",
	})
	s.ids["project_id"] = project.Get("id")
	s.ids["user_id"] = s.Call("user.current", nil).Get("id")
	s.on("repository.edit", "", params{
		"branch":         "main",
		"commit_message": "Add the limits",
		"edits": []params{
			{"path": file, "content": original},
			{"path": ".gitlab-ci.yml", "content": ciConfig},
		},
	})
	s.on("tag.create", "", params{"tag_name": "v1.0.0", "ref": "main"})
	s.on("project.update", "", params{"snippets_access_level": "private"})
	s.want(s.on("project.get", "", params{"fields": "snippets_access_level"}), "snippets_access_level", "private")
}

func (s scenario) issue() {
	s.Call("group.group_milestone_create", params{"group_id": s.ids["group_id"], "title": "Next"})
	s.ids["label_id"] = s.on("project.label_create", "", params{"name": "bug", "color": "#dc143c"}).Get("id")
	created := s.on("issue.create", "", params{
		"title":        "Requests give up too early",
		"labels":       "bug",
		"assignee_ids": "me",
		"milestone_id": "Next",
	})
	s.ids["issue_iid"] = created.Get("iid")
	s.on("issue.note_create", "issue_iid", params{"body": "One retry is not enough.\n/close"})

	issue := s.on("issue.get", "issue_iid", nil)
	s.want(issue, "state", "opened") // the quick action stayed text
	s.shows(issue, "Next", "bug")
	day, _, _ := strings.Cut(issue.Get("created_at"), "T")
	mine := s.on("issue.list", "", params{"assignee_username": "me", "labels": "bug", "created_before": day})
	s.want(mine, "issues.#.iid", "["+created.Get("iid")+"]")
}

func (s scenario) branch() {
	s.on("branch.create", "", params{"branch_name": branch, "ref": "main"})
	s.want(s.on("branch.list", "", params{"search": branch}), "branches.#.name", `["`+branch+`"]`)
}

func (s scenario) edit() {
	s.on("repository.edit", "", params{
		"branch":         branch,
		"commit_message": "Raise the limits",
		"edits": []params{
			{"path": file, "old_text": "retries = 1", "new_text": "retries = 3"},
			{"path": file, "old_text": "timeout = 10", "new_text": "timeout = 20"},
		},
	})
	s.shows(s.on("repository.file_get", "", params{"file_path": file, "ref": branch}), "retries = 3\ntimeout = 20")
	s.shows(s.on("repository.compare", "", params{"from": "main", "to": branch}), file, "Raise the limits")
}

func (s scenario) mergeRequest() {
	created := s.on("merge_request.create", "", params{
		"source_branch": branch,
		"target_branch": "main",
		"title":         "Draft: Raise the limits",
		"description":   "Closes #" + s.ids["issue_iid"].(string),
	})
	s.ids[onMR] = created.Get("iid")
	context := s.eventually("files.#", "1", func() mcptest.Result {
		return s.on("merge_request.review_context", onMR, nil)
	})
	s.shows(context, file, "retries = 3")

	listed := "[" + created.Get("iid") + "]"
	s.want(s.on("merge_request.list", "", params{"draft": true}), "merge_requests.#.iid", listed)
	s.want(s.on("merge_request.list", "", params{"draft": false}), "merge_requests.#.iid", "[]")
	s.on("merge_request.update", onMR, params{"draft": false})
	s.want(s.on("merge_request.list", "", params{"draft": false}), "merge_requests.#.iid", listed)
}

func (s scenario) drafts() {
	draft := s.on("mr_review.draft_note_create", onMR, params{"path": file, "line": 4, "note": "Is this enough?"})
	s.on("mr_review.draft_note_update", onMR, params{"draft_note_id": draft.Get("id"), "note": "Is the queue enough?"})
	s.on("mr_review.draft_note_publish_all", onMR, nil)

	threads := s.on("mr_review.discussion_list", onMR, params{"unresolved": true, "fields": "*"})
	s.want(threads, "discussions.#.notes.0.body", `["Is the queue enough?"]`)
	s.want(threads, "discussions.0.notes.0.position.new_line", "4")
}

func (s scenario) suggestion() {
	s.on("mr_review.submit", onMR, params{
		"summary": "One suggestion.",
		"comments": []params{
			{
				"path":       file,
				"start_line": 2,
				"line":       3,
				"body":       "Higher still:",
				"suggestion": "retries = 4\ntimeout = 30",
			},
		},
	})
	threads := s.on("mr_review.discussion_list", onMR, params{"unresolved": true, "fields": "*"})
	s.Call("mr_review.suggestion_apply", params{"suggestion_id": threads.Get("discussions.1.notes.0.suggestions.0.id")})
	s.want(s.on("repository.file_get", "", params{"file_path": file, "ref": branch}), "content", reviewed)
}

func (s scenario) threads() {
	unresolved := func() mcptest.Result { return s.on("mr_review.discussion_list", onMR, params{"unresolved": true}) }
	for _, id := range unresolved().JSON.Get("discussions.#.id").Array() {
		s.ids["discussion_id"] = id.String()
		s.on("mr_review.discussion_reply", onMR+" discussion_id", params{"body": "Done.", "resolve": true})
	}
	s.want(unresolved(), "discussions.#", "0")
}

func (s scenario) pipeline() {
	head := s.on("repository.commit_get", "", params{"sha": branch, "fields": "id"}).Get("id")
	s.ids["sha"] = head
	s.eventually("sha", head, func() mcptest.Result { return s.on("merge_request.get", onMR, nil) })

	pipeline := s.on("pipeline.wait", onMR, params{"timeout_seconds": 180, "interval_seconds": 1})
	s.want(pipeline, "sha", head)
	s.ids["pipeline_id"] = pipeline.Get("id")
	s.ids["job_id"] = s.on("job.list", "pipeline_id", nil).Get("jobs.0.id")
	if pipeline.JSON.Get("timed_out").Bool() && !s.isSample {
		s.on("pipeline.cancel", "pipeline_id", nil)
		s.t.Skip("no runner finished the pipeline")
	}
	s.want(pipeline, "status", "success")
	s.shows(s.on("job.trace", "job_id", nil), "Job succeeded")
}

func (s scenario) merge() {
	s.eventually("detailed_merge_status", "mergeable", func() mcptest.Result {
		return s.on("merge_request.get", onMR, params{"fields": "detailed_merge_status"})
	})
	s.want(s.on("merge_request.merge", onMR+" sha", params{"confirm": true}), "state", "merged")
	s.want(s.on("repository.file_get", "", params{"file_path": file}), "content", reviewed)
	s.eventually("state", "closed", func() mcptest.Result { return s.on("issue.get", "issue_iid", nil) })

	s.want(s.on("merge_request.list", "", params{"merged_after": "-1d"}), "merge_requests.#", "1")
	s.want(s.on("merge_request.list", "", params{"merged_before": "-2d"}), "merge_requests.#", "0")
}

func (s scenario) release() {
	notes := s.on("release.notes", "", params{"from": "v1.0.0", "to": "main"})
	s.shows(notes, "Raise the limits")
	s.ids["tag_name"] = "v1.1.0"
	s.on("release.create", "tag_name", params{"ref": "main", "description": "Higher limits."})
	s.want(s.on("release.get", "tag_name", nil), "description", "Higher limits.")
}

func (s scenario) wiki() {
	s.on("wiki.create", "", params{"title": "ops/failover", "content": "First steps.", "format": "asciidoc"})
	s.on("wiki.update", "", params{"slug": "ops/failover", "title": "db failover", "content": "All steps."})
	s.ids["slug"] = "ops/db-failover"
	page := s.on("wiki.get", "slug", params{"fields": "content,format"})
	s.want(page, "content", "All steps.")
	s.want(page, "format", "asciidoc")
}

func (s scenario) members() {
	if s.colleague == "" {
		s.t.Skip("SCENARIO_COLLEAGUE names no second account")
	}
	s.on("project.member_add", "", params{"user_id": s.colleague, "access_level": "reporter", "confirm": true})
	s.on("project.member_edit", "", params{"user_id": s.colleague, "access_level": "developer", "confirm": true})
	member := s.on("project.member_get", "", params{"user_id": s.colleague, "fields": "username,access_level"})
	s.want(member, "[username,access_level]", `["`+s.colleague+`",30]`)
	s.on("project.member_delete", "", params{"user_id": s.colleague, "confirm": true})
	s.want(s.on("project.members_direct", "", params{"query": s.colleague}), "members.#", "0")

	// GitLab answers this with 201.
	invitation := s.Try("access.invite_project", params{
		"project_id":   s.ids["project_id"],
		"email":        "not an address",
		"access_level": "guest",
		"confirm":      true,
	})
	if !invitation.Failed {
		s.t.Errorf("an invalid invitation was reported as done: %s", invitation.Text)
	}
}
