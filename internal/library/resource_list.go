package library

import "sync"

const (
	project = "project/{project_id}"
	group   = "group/{group_id}"
	mr      = project + "/mr/{merge_request_iid}"
)

// Resources returns them all, but for the tool manifest, which belongs to the server.
var Resources = sync.OnceValue(func() []Resource {
	return []Resource{
		item("current_user", "The signed-in user", "user/current", "user.current"),
		list("groups", "Your groups", "groups", "group.list"),
		guide("git_workflow", "Guide: from branch to release", "guides/git-workflow"),
		guide("merge_request_hygiene", "Guide: merge requests that are easy to review", "guides/merge-request-hygiene"),
		guide("conventional_commits", "Guide: commit messages", "guides/conventional-commits"),
		guide("code_review", "Guide: reviewing a change", "guides/code-review"),
		guide("pipeline_troubleshooting", "Guide: why a pipeline fails", "guides/pipeline-troubleshooting"),

		item("project", "A project, by id or escaped path", project, "project.get").watchable(),
		item("file", "A file's text at a ref", project+"/file/{ref}/{+path}", "repository.file_get").watchable(),
		item("wiki_page", "A wiki page", project+"/wiki/{slug}", "wiki.get").watchable(),
		item("branch", "A branch and its last commit", project+"/branch/{branch}", "branch.get").watchable(),
		item("tag", "A tag", project+"/tag/{tag_name}", "tag.get").watchable(),
		item("release", "A release and its notes", project+"/release/{tag_name}", "release.get").watchable(),
		item("label", "A label, by id or name", project+"/label/{label_id}", "project.label_get").watchable(),
		item("milestone", "A milestone", project+"/milestone/{milestone_iid}", "project.milestone_get").watchable(),
		item("board", "An issue board", project+"/board/{board_id}", "project.board_get").watchable(),
		item("deployment", "A deployment",
			project+"/deployment/{deployment_id}", "environment.deployment_get").watchable(),
		item("environment", "An environment", project+"/environment/{environment_id}", "environment.get").watchable(),
		item("job", "A CI job", project+"/job/{job_id}", "job.get").watchable(),
		item("feature_flag", "A feature flag",
			project+"/feature_flag/{name}", "feature_flags.feature_flag_get").watchable(),
		item("deploy_key", "A deploy key",
			project+"/deploy_key/{deploy_key_id}", "access.deploy_key_get").watchable(),
		item("project_snippet", "A project's snippet",
			project+"/snippet/{snippet_id}", "snippet.project_get").watchable(),
		item("issue", "An issue", project+"/issue/{issue_iid}", "issue.get").watchable(),
		item("merge_request", "A merge request", mr, "merge_request.get").watchable(),
		list("merge_request_notes", "A merge request's comments", mr+"/notes", "mr_review.note_list").watchable(),
		list("merge_request_discussions", "A merge request's threads",
			mr+"/discussions", "mr_review.discussion_list").watchable(),
		item("latest_pipeline", "The default branch's latest pipeline",
			project+"/pipelines/latest", "pipeline.latest").watchable(),
		item("pipeline", "A pipeline", project+"/pipeline/{pipeline_id}", "pipeline.get").watchable(),
		list("pipeline_jobs", "A pipeline's jobs", project+"/pipeline/{pipeline_id}/jobs", "job.list").watchable(),
		list("project_members", "A project's members", project+"/members", "project.members"),
		list("labels", "A project's labels", project+"/labels", "project.label_list"),
		list("milestones", "A project's milestones", project+"/milestones", "project.milestone_list"),
		list("branches", "A project's branches", project+"/branches", "branch.list"),
		list("issues", "A project's open issues", project+"/issues", "issue.list", "state=opened"),
		list("releases", "A project's releases", project+"/releases", "release.list"),
		list("tags", "A project's tags", project+"/tags", "tag.list"),
		item("commit", "A commit", project+"/commit/{sha}", "repository.commit_get"),

		item("group", "A group, by id or escaped path", group, "group.get").watchable(),
		item("group_label", "A group's label", group+"/label/{label_id}", "group.group_label_get").watchable(),
		item("group_milestone", "A group's milestone",
			group+"/milestone/{milestone_iid}", "group.group_milestone_get").watchable(),
		list("group_members", "A group's members", group+"/members", "group.members"),
		list("group_projects", "A group's projects", group+"/projects", "group.projects"),
		item("snippet", "A personal snippet", "snippet/{snippet_id}", "snippet.get").watchable(),
	}
})

func guide(name, description, path string) Resource {
	return Resource{Name: name, Description: description, path: path}
}

func item(name, description, path string, c ...string) Resource {
	return Resource{Name: name, Description: description, path: path, call: c}
}

func list(name, description, path string, c ...string) Resource {
	return item(name, description, path, call(c).with("max_items=1000")...)
}

func (r Resource) watchable() Resource {
	r.Subscribable = true
	return r
}
