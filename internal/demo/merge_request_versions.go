package demo

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
)

// maxDiffsPerPage is the most that /diffs could page by before 17.11 (gitlab-org/gitlab#427168).
const maxDiffsPerPage = 30

func (g *GitLab) versionRoutes() {
	g.handle("GET "+inMR+"/diffs", func(c *call) any {
		if c.params.num("per_page") > maxDiffsPerPage && !c.since("17.11") {
			panic(refuse(http.StatusInternalServerError, "500 Internal Server Error"))
		}
		page := c.cut(latestVersion(c.owner).list(".diffs"))
		if c.since("17.11") && !c.since("18.0") { // the first mend lost the paging headers
			clear(c.header)
		}
		if c.since("19.0") { // lib/api/merge_requests.rb asks for expanded diffs
			return c.pruneDiffs(page)
		}
		return c.limitDiffs(page)
	})
	g.list(inMR+"/commits", func(c *call) []object { return latestVersion(c.owner).list(".commits") })
	g.list(inMR+"/versions", func(c *call) []object { return reversed(c.owner.list(".versions")) })
	g.handle("GET "+inMR+"/versions/{key}", func(c *call) any {
		// lib/api/entities/merge_request_diff_full.rb collapses nothing.
		version := must(c.owner.list(".versions"), "id", c.path("key"), "Version")
		return version.with(object{"commits": version[".commits"], "diffs": c.pruneDiffs(version.list(".diffs"))})
	})
	g.handle("GET "+inMR+"/changes", func(c *call) any {
		changes := c.limitDiffs(latestVersion(c.owner).list(".diffs"))
		return detailed(c.owner).set(object{"changes": changes, "overflow": false})
	})
	g.handle("GET "+inMR+"/raw_diffs", func(c *call) any {
		c.routeSince("17.9")
		return download{"text/plain", patch(latestVersion(c.owner).list(".diffs"))}
	})
}

func latestVersion(mr object) object { return first(reversed(mr.list(".versions"))) }

// headOf returns the last commit of a merge request, which outlives its branch.
func headOf(mr object) *commit { return mr[".head"].(*commit) }

func sourceBranchOf(mr object) *commit {
	return repositoryOf(mr.obj(".source")).branches[mr.str("source_branch")]
}

// newVersion compares the source branch with the head of the target. The diff is worked out when it is first read.
func (c *call) newVersion(mr object, start *commit) {
	head := sourceBranchOf(mr)
	if head == nil {
		head = headOf(mr)
	}
	base := mergeBase(head, start)
	commits := head.since(start)
	files := sync.OnceValue(func() []object { return diffs(base, head) })
	state := "collected"
	if len(commits) == 0 {
		state = "empty"
	}
	size := live(func() any { return orNull(text(orNull(len(files())))) })
	mr.add(".versions", object{
		"id":               c.nextID("Version"),
		"merge_request_id": mr["id"],
		"created_at":       c.timestamp(),
		"state":            state,
		"real_size":        size,
		"patch_id_sha":     hash("patch", head.sha),
		"base_commit_sha":  base.sha,
		"start_commit_sha": start.sha,
		"head_commit_sha":  head.sha,
		".diffs":           live(func() any { return files() }),
		".commits":         each(commits, (*commit).shown),
		".base":            base,
		".head":            head,
	})
	mr.set(object{
		"sha":            head.sha,
		"updated_at":     c.timestamp(),
		".head":          head,
		".changes_count": size,
		".diff_refs":     object{"base_sha": base.sha, "start_sha": start.sha, "head_sha": head.sha},
	})
	if mr.num("source_project_id") != mr.num("target_project_id") {
		// GitLab fetches a fork's commits into refs/merge-requests of the target.
		target := repositoryOf(c.targetOf(mr))
		missing := where(commits, func(k *commit) bool { return !slices.Contains(target.commits, k) })
		target.commits = append(target.commits, reversed(missing)...)
	}
}

func (c *call) targetOf(mr object) object {
	return must(c.root.list(".projects"), "id", mr.str("target_project_id"), "Project")
}

// refreshMergeRequests follows a push to a branch of the route's project (merge_requests/refresh_service.rb).
func (c *call) refreshMergeRequests(branch string) {
	open := openFrom(c.project, c.project, branch)
	parent := c.project.obj("forked_from_project")
	if parent != nil {
		open = append(open, openFrom(find(c.root.list(".projects"), "id", parent.str("id")), c.project, branch)...)
	}
	for _, mr := range open {
		before := latestVersion(mr)
		c.newVersion(mr, repositoryOf(c.targetOf(mr)).branches[mr.str("target_branch")])
		count := len(headOf(mr).since(before[".head"].(*commit)))
		if count == 1 {
			c.systemNote(mr, "added 1 commit")
		} else {
			c.systemNote(mr, fmt.Sprintf("added %d commits", count))
		}
		c.tracePositions(mr, before)
	}
}

// tracePositions moves each thread to the new version, unless its line has changed: then it stays behind, outdated
// (app/services/discussions/update_diff_position_service.rb).
func (c *call) tracePositions(mr, before object) {
	for _, thread := range mr.list(".discussions") {
		position := first(thread.list("notes")).obj("position")
		if position == nil || position.str("head_sha") != before.str("head_commit_sha") {
			continue
		}
		moved := position.with(mr.obj(".diff_refs"))
		number := position.num("new_line")
		if number > 0 {
			name := position.str("new_path")
			lines := align(splitLines(before[".head"].(*commit).files[name]), splitLines(headOf(mr).files[name]))
			i := slices.IndexFunc(lines, func(line diffLine) bool { return line.old == number })
			if i < 0 || lines[i].new == 0 {
				body := fmt.Sprintf("changed this line in [version %d of the diff](%s/diffs)",
					len(mr.list(".versions")), mr["web_url"])
				c.addSystemNote(mr, thread, body).set(object{"type": "DiffNote", "position": position})
				continue
			}
			moved["new_line"] = lines[i].new
		}
		for _, note := range thread.list("notes") {
			note["position"] = moved
		}
	}
}
