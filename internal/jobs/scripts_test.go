package jobs_test

import (
	"fmt"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jobs"
)

// scripts do each job with this program, by the job's name.
var scripts = map[string]func(m *model) jobs.Answer{
	"commits of one person":     commitsOfPerson,
	"commits of the project":    commitsOfProject,
	"most starred contribution": mostStarred,
	"issues for each label":     issuesByLabel,
	"commits for each person":   commitsByPerson,
	"most changed file":         mostChangedFile,
	"median time to merge":      timeToMerge,
	"weight for each assignee":  weightByAssignee,
	"failed merge requests":     failedMergeRequests,
	"protected branches":        forcePushes,
	"expiring tokens":           expiringTokens,
	"search 80 projects":        projectsWithText,
	"files with a text":         filesWithText,
	"add five people":           addPeople,
	"fork 12 projects":          forkProjects,
	"close 46 merge requests":   closeMergeRequests,
	"delete old branches":       deleteOldBranches,
	"triage 200 issues":         triage,
	"edit 50 projects":          editServices,
	"answer 12 threads":         answerThreads,
	"changes since my review":   changesSinceReview,
	"why so long":               whySoLong,
	"backport":                  backport,
	"read one function":         readFunction,
	"commit that added a text":  commitThatAdded,
	"copy a file":               copyFile,
	"flaky jobs":                flakyJobs,
	"slower jobs":               slowerJobs,
	"compare two pipelines":     comparePipelines,
}

func from(action string, given params) params { return params{"from": action, "params": given} }

func projectsOf(group string) params { return from("group.projects", params{"group_id": group}) }

// inShop adds the project to an action's parameters.
func inShop(given params) params {
	given["project_id"] = jobs.Shop
	return given
}

// inRequest adds the merge request that the question names.
func (m *model) inRequest(given params) params {
	given["merge_request_iid"] = m.given["iid"]
	return inShop(given)
}

func commitsOfPerson(m *model) jobs.Answer {
	year := m.given["year"]
	question := params{"author": "Acme 03", "since": year + "-01-01", "until": year + "-12-31", "stats": "count"}
	return m.number(m.call("repository.commit_list", inShop(question)), "count")
}

func commitsOfProject(m *model) jobs.Answer {
	return m.number(m.call("repository.commit_list", inShop(params{"stats": "count"})), "count")
}

func mostStarred(m *model) jobs.Answer {
	m.find("projects that I contributed to")
	result := m.call("project.list_user_contributed", params{"user_id": "me", "sort_by": "-star_count", "top": 1})
	return m.facts(result, "projects.#.path_with_namespace")
}

func issuesByLabel(m *model) jobs.Answer {
	result := m.call("issue.list", inShop(params{"state": "closed", "group_by": "labels"}))
	return m.pairs(result.Get("rows"), "labels", "count")
}

func commitsByPerson(m *model) jobs.Answer {
	result := m.call("repository.commit_list", params{"each": projectsOf(jobs.Platform), "group_by": "author_name"})
	return m.pairs(result.Get("rows"), "author_name", "count")
}

func mostChangedFile(m *model) jobs.Answer {
	m.find("files changed by a commit")
	commits := from("repository.commit_list", inShop(params{"max_items": 100}))
	result := m.call("repository.commit_diff", inShop(params{"each": commits, "group_by": "new_path", "top": 1}))
	return m.facts(result, "rows.#.new_path")
}

func timeToMerge(m *model) jobs.Answer {
	const statistic = "median(merged_at - created_at)"
	question := params{"state": "merged", "where": "merged_at > -30d", "stats": statistic}
	return m.number(m.call("merge_request.list", inShop(question)), statistic)
}

func weightByAssignee(m *model) jobs.Answer {
	question := params{"milestone": "Sprint 24", "where": "weight > 0", "group_by": "assignees", "stats": "sum(weight)"}
	return m.pairs(m.call("issue.list", inShop(question)).Get("rows"), "assignees", "sum(weight)")
}

func failedMergeRequests(m *model) jobs.Answer {
	failed := params{"state": "opened", "pipeline_status": "failed", "per_page": 100, "fields": "iid,title"}
	return m.facts(m.call("merge_request.list", inShop(failed)), "merge_requests.#.iid")
}

func forcePushes(m *model) jobs.Answer {
	m.find("list the protected branches of a project")
	result := m.call("branch.list_protected", params{"each": projectsOf(jobs.Group), "where": "allow_force_push"})
	answer := m.pairs(result.Get("rows"), "target", "name")
	answer.Facts = append(answer.Facts, m.values(result, "outcomes.empty")...)
	return answer
}

func expiringTokens(m *model) jobs.Answer {
	m.find("list the access tokens of a project")
	result := m.call("access.token_project_list", params{
		"each":   projectsOf(jobs.Group),
		"where":  "active and expires_at <= +30d",
		"fields": "name,expires_at",
	})
	return m.pairs(result.Get("rows"), "target", "name")
}

func projectsWithText(m *model) jobs.Answer {
	result := m.call("search.code", params{"group_id": jobs.Group, "query": "legacy-api.example.com"})
	return m.facts(result, "matches.#.project")
}

func filesWithText(m *model) jobs.Answer {
	return m.facts(m.call("search.code", inShop(params{"query": "legacyLog", "group_by": "path"})), "rows.#.path")
}

func addPeople(m *model) jobs.Answer {
	m.find("add members to a project")
	people := []string{"acme-21", "acme-22", "acme-23", "acme-24", "acme-25"}
	m.apply("project.member_add", inShop(params{"user_id": people, "access_level": "developer"}))
	return jobs.Answer{}
}

func forkProjects(m *model) jobs.Answer {
	m.find("fork all the projects of a user")
	m.apply("project.fork", params{"each": from("project.list_user_projects", params{"user_id": "acme-07"})})
	return jobs.Answer{}
}

func closeMergeRequests(m *model) jobs.Answer {
	open := from("merge_request.list", inShop(params{"state": "opened"}))
	m.apply("merge_request.update", params{"each": open, "state_event": "close"})
	return jobs.Answer{}
}

func deleteOldBranches(m *model) jobs.Answer {
	m.find("delete a branch")
	old := from("branch.list", inShop(params{"where": "commit.committed_date < -365d"}))
	m.apply("branch.delete", inShop(params{"each": old}))
	return jobs.Answer{}
}

// triage reads every issue, as a model would have to: a filter on the titles would do only for generated data.
func triage(m *model) jobs.Answer {
	open := params{"state": "opened", "max_items": 1000, "fields": "iid,title,description"}
	listed := m.call("issue.list", inShop(open))
	byArea := map[string][]int64{}
	var undescribed []int64
	for _, issue := range listed.Get("issues").Array() {
		area := jobs.AreaOf(m.values(issue, "title")[0])
		byArea[area] = append(byArea[area], issue.Get("iid").Int())
		if issue.Get("description").Str == "" {
			undescribed = append(undescribed, issue.Get("iid").Int())
		}
	}
	var labels []params
	for _, area := range jobs.Areas {
		labels = append(labels, params{"issue_iid": byArea[area], "add_labels": "area::" + area})
	}
	m.call("issue.update", inShop(params{"each": labels}))
	m.call("issue.note_create", inShop(params{"issue_iid": undescribed, "body": "Please add steps to reproduce this."}))
	return jobs.Answer{}
}

func editServices(m *model) jobs.Answer {
	m.apply("repository.edit", params{
		"each":                 projectsOf(jobs.Services),
		"branch":               "go-1.26",
		"commit_message":       "Build with Go 1.26",
		"edits":                []params{{"path": "Dockerfile", "old_text": "golang:1.25", "new_text": "golang:1.26"}},
		"create_merge_request": true,
	})
	return jobs.Answer{}
}

func answerThreads(m *model) jobs.Answer {
	threads := m.call("mr_review.discussion_list", m.inRequest(params{"unresolved": true}))
	var replies []params
	for _, id := range m.values(threads, "discussions.#.id") {
		replies = append(replies, params{"discussion_id": id, "body": "Done in the next commit."})
	}
	m.call("mr_review.discussion_reply", m.inRequest(params{"resolve": true, "each": replies}))
	return jobs.Answer{}
}

func changesSinceReview(m *model) jobs.Answer {
	context := m.call("merge_request.review_context", m.inRequest(params{"since_sha": "last_review"}))
	return jobs.Answer{Facts: m.values(context, "files.#.path"), Text: m.read}
}

func whySoLong(m *model) jobs.Answer {
	wait := m.values(m.call("merge_request.timeline", m.inRequest(params{})), "first_review_after")[0]
	var days, hours float64
	_, _ = fmt.Sscanf(wait, "%fd %fh", &days, &hours) // the hours may be left out
	return jobs.Answer{Number: 24*days + hours}
}

func backport(m *model) jobs.Answer {
	m.call("merge_request.backport", m.inRequest(params{"target_branches": "release/2.0"}))
	return jobs.Answer{}
}

func readFunction(m *model) jobs.Answer {
	search := params{"file_path": "internal/pricing/rules.go", "search": "func bulkDiscount"}
	m.call("repository.file_get", inShop(search))
	return jobs.Answer{Text: m.read}
}

func commitThatAdded(m *model) jobs.Answer {
	m.find("which commit added this text")
	search := params{"path": "internal/checkout/service.go", "search": "giftCardLimit"}
	return m.facts(m.call("repository.file_history", inShop(search)), "commits.#.short_id")
}

func copyFile(m *model) jobs.Answer {
	m.find("copy a file from another project")
	source := params{"project_id": jobs.Platform + "/api-spec", "path": "openapi.yml"}
	m.call("repository.edit", inShop(params{
		"branch":         "api-docs",
		"start_branch":   "main",
		"commit_message": "Add the API's description",
		"edits":          []params{{"path": "docs/openapi.yml", "copy_from": source}},
	}))
	return jobs.Answer{}
}

func flakyJobs(m *model) jobs.Answer {
	return m.facts(m.call("pipeline.flaky_jobs", inShop(params{"since": "-14d"})), "jobs.#.name")
}

func slowerJobs(m *model) jobs.Answer {
	return m.facts(m.call("pipeline.timing", inShop(params{"since": "-30d"})), "jobs.#(change_percent>20)#.name")
}

func comparePipelines(m *model) jobs.Answer {
	timing := m.call("pipeline.timing", inShop(params{"pipeline_id": m.given["new"], "compare_to": m.given["old"]}))
	return m.pairs(timing.Get("[jobs.0]"), "name", "change")
}
