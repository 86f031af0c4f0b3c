package jobs_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jobs"
)

// peerScripts do each job with the peer in the fewest calls that we found, unless one more saves thousands of tokens.
var peerScripts = map[string]func(p *peer) jobs.Answer{
	"commits of one person":     (*peer).commitsOfPerson,
	"commits of the project":    (*peer).commitsOfProject,
	"most starred contribution": (*peer).mostStarred,
	"issues for each label":     (*peer).issuesByLabel,
	"commits for each person":   (*peer).commitsByPerson,
	"most changed file":         (*peer).mostChangedFile,
	"median time to merge":      (*peer).timeToMerge,
	"weight for each assignee":  (*peer).weightByAssignee,
	"failed merge requests":     (*peer).failedMergeRequests,
	"protected branches":        (*peer).forcePushes,
	"search 80 projects":        (*peer).projectsWithText,
	"files with a text":         (*peer).filesWithText,
	"fork 12 projects":          (*peer).forkProjects,
	"close 46 merge requests":   (*peer).closeMergeRequests,
	"delete old branches":       (*peer).deleteOldBranches,
	"triage 200 issues":         (*peer).triage,
	"edit 50 projects":          (*peer).editServices,
	"answer 12 threads":         (*peer).answerThreads,
	"changes since my review":   (*peer).changesSinceReview,
	"why so long":               (*peer).whySoLong,
	"backport":                  (*peer).backport,
	"read one function":         (*peer).readFunction,
	"commit that added a text":  (*peer).commitThatAdded,
	"copy a file":               (*peer).copyFile,
	"flaky jobs":                (*peer).flakyJobs,
	"slower jobs":               (*peer).slowerJobs,
	"compare two pipelines":     (*peer).comparePipelines,
}

func (p *peer) daysAgo(days int) string {
	return p.gitlab.Now().UTC().AddDate(0, 0, -days).Format(time.RFC3339)
}

func (p *peer) inRequest(given params) params {
	given["merge_request_iid"] = p.given["iid"]
	return inShop(given)
}

// shop asks GraphQL for fields of the shop.
func (p *peer) shop(fields, filter string) gjson.Result {
	return p.query(fmt.Sprintf("{project(fullPath:%q){%s}}", jobs.Shop, fields), "project."+filter)
}

// projects asks GraphQL for fields of each project of a group or a user. None has more than a page of them.
func (p *peer) projects(namespace, fields, filter string) gjson.Result {
	const query = "{namespace(fullPath:%q){projects(includeSubgroups:true){nodes{%s}}}}"
	return p.query(fmt.Sprintf(query, namespace, fields), "namespace.projects.nodes"+filter)
}

// mutation returns a group of one mutation.
func mutation(name, input string, values ...any) []string {
	return []string{name + "(input:{" + fmt.Sprintf(input, values...) + "})"}
}

func tally(names []string) map[string]int {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	return counts
}

func (p *peer) commitsOfPerson() jobs.Answer {
	year := p.given["year"]
	question := params{"author": "Acme 03", "since": year + "-01-01T00:00:00Z", "until": year + "-12-31T23:59:59Z"}
	var answer jobs.Answer
	for _, count := range p.pages("list_commits", inShop(question), "length(@)") {
		answer.Number += count.Float()
	}
	return answer
}

func (p *peer) commitsOfProject() jobs.Answer {
	return jobs.Answer{Number: p.shop("statistics{commitCount}", "statistics.commitCount").Float()}
}

func (p *peer) mostStarred() jobs.Answer {
	const query = "{currentUser{contributedProjects(includePersonal:true){nodes{fullPath starCount}}}}"
	best := p.query(query, "currentUser.contributedProjects.nodes|max_by(@,&starCount).[fullPath,starCount]")
	return jobs.Answer{Facts: []string{best.Get("0").Str}}
}

func (p *peer) issuesByLabel() jobs.Answer {
	labels := texts(p.pages("list_labels", inShop(params{}), "[].name"))
	var fields strings.Builder
	for i, label := range labels {
		fmt.Fprintf(&fields, "a%02d:issues(state:closed,labelName:%q){count}", i, label)
	}
	counts := p.shop(fields.String(), "*.count")
	var answer jobs.Answer
	for i, label := range labels {
		count := counts.Get(fmt.Sprint(i)).Int()
		if count > 0 {
			answer.Facts = append(answer.Facts, jobs.Fact(label, count))
		}
	}
	return answer
}

// commitsByPerson reads a page of all projects at once. JMESPath cannot group, so it counts each member by name.
func (p *peer) commitsByPerson() jobs.Answer {
	const (
		commits = `fullPath repository{commits(ref:"main",first:100%s){nodes{authorName}pageInfo{hasNextPage ` +
			`endCursor}}}`
		next = "[?repository.commits.pageInfo.hasNextPage].[fullPath,repository.commits.pageInfo.endCursor]"
	)
	members := params{"group_id": jobs.Platform, "include_inheritance": true}
	names := texts(p.pages("list_group_members", members, "[].name"))
	var counters []string
	for _, name := range names {
		counters = append(counters, "length([?@=='"+name+"'])")
	}
	filter := "|[([].repository.commits.nodes[].authorName|[" + strings.Join(counters, ",") + "])," + next + "]"
	counts := map[string]int{}
	page := p.projects(jobs.Platform, fmt.Sprintf(commits, ""), filter)
	for {
		for i, count := range page.Get("0").Array() {
			if count.Int() > 0 {
				counts[names[i]] += int(count.Int())
			}
		}
		var more strings.Builder
		for i, rest := range page.Get("1").Array() {
			fields := fmt.Sprintf(commits, ",after:"+rest.Get("1").Raw)
			fmt.Fprintf(&more, "a%d:project(fullPath:%s){%s}", i, rest.Get("0").Raw, fields)
		}
		if more.Len() == 0 {
			return jobs.Answer{Facts: jobs.Facts(counts)}
		}
		page = p.query("{"+more.String()+"}", "*"+filter)
	}
}

// mostChangedFile takes ten commits at a time, which is GitLab's limit for the field diffs.
func (p *peer) mostChangedFile() jobs.Answer {
	const commits = `repository{commits(ref:"main",first:10%s){nodes{diffs{newPath}}pageInfo{endCursor}}}`
	var paths []string
	after := ""
	for range 10 {
		page := p.shop(fmt.Sprintf(commits, after), "repository.commits.[nodes[].diffs[].newPath,pageInfo.endCursor]")
		paths = append(paths, texts(page.Get("0").Array())...)
		after = ",after:" + page.Get("1").Raw
	}
	return jobs.Answer{Facts: jobs.Highest(tally(paths))}
}

func (p *peer) timeToMerge() jobs.Answer {
	const merged = "mergeRequests(state:merged,mergedAfter:%q%s){nodes{createdAt mergedAt}pageInfo{hasNextPage " +
		"endCursor}}"
	const filter = "mergeRequests.[nodes[].[createdAt,mergedAt],pageInfo.hasNextPage&&pageInfo.endCursor]"
	var hours []float64
	for after := ""; ; {
		page := p.shop(fmt.Sprintf(merged, p.daysAgo(30), after), filter)
		for _, mr := range page.Get("0").Array() {
			hours = append(hours, mr.Get("1").Time().Sub(mr.Get("0").Time()).Hours())
		}
		if page.Get("1").Str == "" {
			return jobs.Answer{Number: jobs.Median(hours)}
		}
		after = ",after:" + page.Get("1").Raw
	}
}

func (p *peer) weightByAssignee() jobs.Answer {
	sprint := inShop(params{"milestone": "Sprint 24", "scope": "all"})
	weights := map[string]int{}
	for _, issue := range p.pages("list_issues", sprint, "[?weight>`0`&&assignees].[weight,assignees[].username]") {
		for _, name := range issue.Get("1").Array() {
			weights[name.Str] += int(issue.Get("0").Int())
		}
	}
	return jobs.Answer{Facts: jobs.Facts(weights)}
}

func (p *peer) failedMergeRequests() jobs.Answer {
	const open = "mergeRequests(state:opened){nodes{iid headPipeline{status}}}"
	return jobs.Answer{Facts: texts(p.shop(open, "mergeRequests.nodes[?headPipeline.status=='FAILED'].iid").Array())}
}

func (p *peer) forcePushes() jobs.Answer {
	const (
		rules  = "fullPath branchRules{nodes{name branchProtection{allowForcePush}}}"
		forced = "branchRules.nodes[?branchProtection.allowForcePush]"
		filter = "[?!(branchRules.nodes[?branchProtection])||" + forced + "].[fullPath," + forced + ".name]"
	)
	var answer jobs.Answer
	for _, project := range p.projects(jobs.Group, rules, filter).Array() {
		path := project.Get("0").Str
		branches := project.Get("1").Array()
		if len(branches) == 0 {
			answer.Facts = append(answer.Facts, path)
		}
		for _, branch := range branches {
			answer.Facts = append(answer.Facts, jobs.Fact(path, branch.Str))
		}
	}
	return answer
}

// projectsWithText knows, without trying, that a group's code cannot be searched on GitLab Free.
func (p *peer) projectsWithText() jobs.Answer {
	paths := texts(p.projects(jobs.Group, "fullPath", "[].fullPath").Array())
	return jobs.Answer{Facts: forEach(p, paths, func(path string) []string {
		search := params{"project_id": path, "search": "legacy-api.example.com"}
		if p.call("search_project_code", search, "length(@)").Int() == 0 {
			return nil
		}
		return []string{path}
	})}
}

func (p *peer) filesWithText() jobs.Answer {
	hits := texts(p.pages("search_project_code", inShop(params{"search": "legacyLog"}), "[].path"))
	return jobs.Answer{Facts: slices.Collect(maps.Keys(tally(hits)))}
}

func (p *peer) forkProjects() jobs.Answer {
	forEach(p, texts(p.projects("acme-07", "fullPath", "[].fullPath").Array()), func(path string) []string {
		p.call("fork_repository", params{"project_id": path}, "id")
		return nil
	})
	return jobs.Answer{}
}

func (p *peer) closeMergeRequests() jobs.Answer {
	var changes [][]string
	for _, iid := range p.shop("mergeRequests(state:opened){nodes{iid}}", "mergeRequests.nodes[].iid").Array() {
		changes = append(changes, mutation("mergeRequestUpdate", "projectPath:%q,iid:%q,state:CLOSED", jobs.Shop, iid))
	}
	p.mutate(changes...)
	return jobs.Answer{}
}

func (p *peer) deleteOldBranches() jobs.Answer {
	var changes [][]string
	old := "[?commit.committed_date<'" + p.daysAgo(365) + "'].name"
	for _, name := range p.pages("list_branches", inShop(params{}), old) {
		changes = append(changes, mutation("branchDelete", "projectPath:%q,name:%q", jobs.Shop, name))
	}
	p.mutate(changes...)
	return jobs.Answer{}
}

// triage reads every title and description, as our own script does.
func (p *peer) triage() jobs.Answer {
	var issues, labels []gjson.Result
	open := inShop(params{"state": "opened", "scope": "all"})
	p.together(func() { issues = p.pages("list_issues", open, "[].[id,title,description]") },
		func() { labels = p.pages("list_labels", inShop(params{"search": "area::"}), "[].[id,name]") })
	var changes [][]string
	byLabel := map[string][]string{}
	for _, issue := range issues {
		id := issue.Get("0").String()
		label := "area::" + jobs.AreaOf(issue.Get("1").Str)
		byLabel[label] = append(byLabel[label], "gid://gitlab/WorkItem/"+id)
		if issue.Get("2").Str == "" {
			//nolint:misspell // GitLab's spelling.
			const note = `noteableId:"gid://gitlab/Issue/%s",body:"Please add steps to reproduce this."`
			changes = append(changes, mutation("createNote", note, id))
		}
	}
	for _, label := range labels {
		const update = `fullPath:%q,ids:%q,labelsWidget:{addLabelIds:["gid://gitlab/Label/%s"]}`
		ids := byLabel[label.Get("1").Str]
		changes = append(changes, mutation("workItemBulkUpdate", update, jobs.Shop, ids, label.Get("0")))
	}
	p.mutate(changes...)
	return jobs.Answer{}
}

// editServices reads and retypes each file. Patching them instead would take three calls for each project.
func (p *peer) editServices() jobs.Answer {
	const (
		file   = `fullPath repository{blobs(paths:["Dockerfile"]){nodes{rawTextBlob}}}`
		commit = `projectPath:%q,branch:"go-1.26",startBranch:"main",message:"Build with Go 1.26",` +
			`actions:[{action:UPDATE,filePath:"Dockerfile",content:%q}]`
		request = `projectPath:%q,title:"Build with Go 1.26",sourceBranch:"go-1.26",targetBranch:"main"`
	)
	var changes [][]string
	const pathAndText = "[].[fullPath,repository.blobs.nodes[0].rawTextBlob]"
	for _, read := range p.projects(jobs.Services, file, pathAndText).Array() {
		path := read.Get("0").Str
		edited := strings.Replace(read.Get("1").Str, "golang:1.25", "golang:1.26", 1)
		steps := slices.Concat(
			mutation("commitCreate", commit, path, edited),
			mutation("mergeRequestCreate", request, path),
		)
		changes = append(changes, steps)
	}
	p.mutate(changes...)
	return jobs.Answer{}
}

//nolint:misspell // GitLab's spelling.
func (p *peer) answerThreads() jobs.Answer {
	const (
		open = "[items[0].notes[0].noteable_id,items[?notes[0].resolvable&&!(notes[0].resolved)]." +
			"[id,notes[0].position.new_path,notes[0].position.new_line,notes[].[author.username,body]]]"
		reply = `noteableId:"gid://gitlab/MergeRequest/%s",discussionId:%q,body:"Done in the next commit."`
	)
	listed := p.call("mr_discussions", p.inRequest(params{"per_page": pageSize}), open)
	var changes [][]string
	for _, id := range listed.Get("1.#.0").Array() {
		thread := "gid://gitlab/Discussion/" + id.Str
		changes = append(changes, slices.Concat(
			mutation("createNote", reply, listed.Get("0"), thread),
			mutation("discussionToggleResolve", "id:%q,resolve:true", thread),
		))
	}
	p.mutate(changes...)
	return jobs.Answer{}
}

// changesSinceReview knows the user's name without asking.
func (p *peer) changesSinceReview() jobs.Answer {
	var reviewed, versions gjson.Result
	p.together(
		func() {
			notes := p.inRequest(params{"per_page": pageSize})
			reviewed = p.call("get_merge_request_notes", notes, "max([?author.username=='demo-user'].created_at)")
		},
		func() {
			versions = p.call("list_merge_request_versions", p.inRequest(params{}), "[].[created_at,head_commit_sha]")
		},
	)
	seen := versions.Get(`#(0<=` + reviewed.Raw + `).1`).Str
	since := inShop(params{"from": seen, "to": versions.Get("0.1").Str})
	diffs := p.call("get_branch_diffs", since, "diffs[].[new_path,diff]")
	return jobs.Answer{Facts: texts(diffs.Get("#.0").Array()), Text: strings.Join(texts(diffs.Get("#.1").Array()), "")}
}

func (p *peer) whySoLong() jobs.Answer {
	var request, notes gjson.Result
	p.together(
		func() { request = p.call("get_merge_request", p.inRequest(params{}), "[created_at,merged_at]") },
		func() {
			all := p.inRequest(params{"sort": "asc", "per_page": pageSize})
			notes = p.call("get_merge_request_notes", all, "[].[created_at,system,author.username,body]")
		},
	)
	return jobs.Answer{Number: notes.Get("#(1==false).0").Time().Sub(request.Get("0").Time()).Hours()}
}

// backport applies the diff, for neither a tool nor GraphQL picks a commit.
func (p *peer) backport() jobs.Answer {
	const branch, target, title = "backport-rounding", "release/2.0", "Backport the rounding fix"
	var diffs gjson.Result
	p.together(func() { diffs = p.call("get_merge_request_diffs", p.inRequest(params{}), "[].[new_path,diff]") },
		func() { p.call("create_branch", inShop(params{"branch": branch, "ref": target}), "name") })
	for _, diff := range diffs.Array() {
		p.call("update_file_patch", inShop(params{
			"file_path":      diff.Get("0").Str,
			"branch":         branch,
			"commit_message": title,
			"patch_type":     "unified_diff",
			"patch":          diff.Get("1").Str,
		}), "branch")
	}
	request := params{"title": title, "source_branch": branch, "target_branch": target}
	p.call("create_merge_request", inShop(request), "web_url")
	return jobs.Answer{}
}

func (p *peer) readFunction() jobs.Answer {
	const path, lines = "internal/pricing/rules.go", 50
	search := inShop(params{"search": "func bulkDiscount"})
	start := p.call("search_project_code", search, "[?path=='"+path+"'].startline|[0]").Int()
	part := inShop(params{"file_path": path, "offset": start - 1, "limit": lines})
	return jobs.Answer{Text: p.call("get_file_contents", part, "content").Str}
}

// commitThatAdded trusts blame, without a look at whether that commit added the line or only changed it.
func (p *peer) commitThatAdded() jobs.Answer {
	file := inShop(params{"file_path": "internal/checkout/service.go", "ref": "main"})
	commit := p.call("get_file_blame", file, "[?contains(join('',lines),'giftCardLimit')].commit.[id,message]")
	return jobs.Answer{Facts: []string{fmt.Sprintf("%.8s", commit.Get("0.0").Str)}}
}

func (p *peer) copyFile() jobs.Answer {
	source := params{"project_id": jobs.Platform + "/api-spec", "file_path": "openapi.yml"}
	content := p.call("get_file_contents", source, "content").Str
	const commit = `mutation($text:String){commitCreate(input:{projectPath:"acme/shop",branch:"api-docs",` +
		`startBranch:"main",message:"Add the API's description",` +
		`actions:[{action:CREATE,filePath:"docs/openapi.yml",content:$text}]}){errors}}`
	p.send(params{"query": commit, "variables": params{"text": content}})
	return jobs.Answer{}
}

// flakyJobs takes every failed job that was retried as flaky, without a look at the retry.
func (p *peer) flakyJobs() jobs.Answer {
	const failed = "jobs(statuses:[FAILED]%s){nodes{name retried createdAt}pageInfo{hasNextPage endCursor}}"
	since := "createdAt>'" + p.daysAgo(14) + "'"
	filter := "jobs.[nodes[?retried&&" + since + "].name,pageInfo.hasNextPage&&nodes[-1]." + since +
		"&&pageInfo.endCursor]"
	var names []string
	for after := ""; ; {
		page := p.shop(fmt.Sprintf(failed, after), filter)
		names = append(names, texts(page.Get("0").Array())...)
		if page.Get("1").Str == "" {
			return jobs.Answer{Facts: slices.Collect(maps.Keys(tally(names)))}
		}
		after = ",after:" + page.Get("1").Raw
	}
}

// durations gathers the seconds of rows [name, seconds] by their name.
func durations(rows gjson.Result) map[string][]float64 {
	seconds := map[string][]float64{}
	for _, row := range rows.Array() {
		name := row.Get("0").Str
		seconds[name] = append(seconds[name], row.Get("1").Float())
	}
	return seconds
}

// slowerJobs is content with ten pipelines of each period.
func (p *peer) slowerJobs() jobs.Answer {
	const (
		pipelines = `pipelines(ref:"main",status:SUCCESS,first:10,%s:%q){nodes{jobs{nodes{name duration}}}}`
		rows      = ".nodes[].jobs.nodes[].[name,duration]"
	)
	border := p.daysAgo(30)
	both := fmt.Sprintf("a:"+pipelines+"b:"+pipelines, "updatedAfter", border, "updatedBefore", border)
	periods := p.shop(both, "[a"+rows+",b"+rows+"]")
	recent := durations(periods.Get("0"))
	var answer jobs.Answer
	for name, earlier := range durations(periods.Get("1")) {
		if jobs.Median(recent[name]) > 1.2*jobs.Median(earlier) {
			answer.Facts = append(answer.Facts, name)
		}
	}
	return answer
}

func (p *peer) comparePipelines() jobs.Answer {
	both := fmt.Sprintf("pipelines(ids:[%q,%q]){nodes{jobs{nodes{name duration}}}}", p.given["new"], p.given["old"])
	lost := map[string]int{}
	for name, seconds := range durations(p.shop(both, "pipelines.nodes[].jobs.nodes[].[name,duration]")) {
		lost[name] = int(seconds[0] - seconds[len(seconds)-1]) // the newer pipeline comes first
	}
	name := jobs.Highest(lost)[0]
	return jobs.Answer{Facts: []string{jobs.Fact(name, lost[name])}}
}
