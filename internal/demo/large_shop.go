package demo

import (
	"fmt"
	"maps"
	"strings"
	"time"
)

// The size of acme/shop.
const (
	shopAge     = 730 * day
	shopCommits = 5000 // on main

	shopClosedIssues      = 400
	shopOpenIssues        = 200
	shopUndescribedIssues = 40 // of the open ones
	shopSprintIssues      = 60

	shopMergedRequests = 340
	shopClosedRequests = 34
	shopOpenRequests   = 46

	shopOldBranches = 14
	shopJobs        = 7587
)

// shop plans acme/shop.
type shop struct {
	*generator
	c     *call  // on the project
	route string // of the project in the API

	sources  []string
	reserved map[string]bool // files that a merge request has changed and main must leave alone until it is merged

	plannedCommits int // on main
	plannedJobs    int
}

func (g *generator) planShop(project object) {
	s := &shop{
		generator: g,
		c:         g.in(project),
		route:     "/projects/" + project.str("id"),
		sources:   sourcePaths(),
		reserved:  map[string]bool{},
	}
	project["star_count"] = 31
	g.protect(project, 0)
	s.c.repository().branches["main"] = s.c.newCommit("Initial commit", shopFiles())
	s.plannedCommits = 1

	s.planIssues()
	s.planMergeRequests()
	s.planBranches()
	s.planCommits()
	s.planScans()
}

// commitOn makes a commit of changed files on a branch, which starts from main if it is new.
func (s *shop) commitOn(branch, message string, changes map[string]string) *commit {
	head := s.c.repository().branches[branch]
	if head == nil {
		head = s.c.branchHead("main")
	}
	files := maps.Clone(head.files)
	maps.Copy(files, changes)
	return s.c.newCommit(message, files, head)
}

func (s *shop) mainFile(path string) string { return s.c.branchHead("main").files[path] }

// freeSource returns a file that no merge request waits to change.
func (s *shop) freeSource() string {
	for {
		path := pick(s.generator, s.sources)
		if !s.reserved[path] && path != busiestFile {
			return path
		}
	}
}

func areaOf(path string) string { return strings.Split(path, "/")[1] }

// planCommits fills main up to its size with commits made directly on it.
func (s *shop) planCommits() {
	s.plannedCommits++
	s.plan(290*day, s.people[4], func() {
		const limit = "\nconst giftCardLimit = 500\n"
		content := revised(s.mainFile(busiestFile)) + limit
		s.c.push("main", s.commitOn("main", "Prepare checkout for vouchers", map[string]string{busiestFile: content}))
	})
	for range shopCommits - s.plannedCommits {
		ago := s.between(time.Hour, shopAge)
		author := s.somebody()
		s.plan(ago, author, s.commitOnMain)
		s.planPipeline(ago, author, "main", brokenOnMain(ago))
	}
}

func (s *shop) commitOnMain() {
	path := s.freeSource()
	changes := map[string]string{path: revised(s.mainFile(path))}
	if s.chance(12) {
		changes[busiestFile] = revised(s.mainFile(busiestFile))
	}
	s.c.repository().branches["main"] = s.commitOn("main", s.changeTitle(areaOf(path)), changes)
}

// planBranches leaves some branches behind for over a year, and cuts two release branches.
func (s *shop) planBranches() {
	for i := range shopOldBranches {
		branch := fmt.Sprintf("try/%s-%d", areas[i%len(areas)], i+1)
		s.plan(s.between(380*day, 700*day), s.somebody(), func() {
			s.c.push(branch, s.commitOn(branch, "Try an idea", map[string]string{"notes.md": branch + "\n"}))
		})
	}
	for i, ago := range []time.Duration{180 * day, 45 * day} {
		release := fmt.Sprint(i+1, ".0")
		s.plan(ago, s.owner, func() {
			s.do("POST "+s.route+"/repository/branches", object{"branch": "release/" + release, "ref": "main"})
			s.do("POST "+s.route+"/releases", object{"tag_name": "v" + release + ".0", "ref": "main"})
		})
	}
}

func (s *shop) planIssues() {
	kinds := []string{"bug", "bug", "bug", "feature", "feature", "docs", "chore", "performance", "security"}
	sprint := s.do("POST "+s.route+"/milestones", object{
		"title":      "Sprint 24",
		"start_date": date(s.start.Add(-10 * day)),
		"due_date":   date(s.start.Add(4 * day)),
	})
	for i := range shopClosedIssues + shopOpenIssues {
		labels := []string{pick(s.generator, kinds)}
		if s.chance(30) {
			labels = append(labels, pick(s.generator, []string{"priority::high", "priority::low"}))
		}
		params := object{"title": s.issueTitle(pick(s.generator, areas)), "labels": labels}
		if i >= shopUndescribedIssues {
			params["description"] = "Generated sample data. It happens about once in ten tries."
		}
		if s.chance(85) {
			params["assignee_ids"] = []string{s.somebody().str("id")}
		}
		ago := s.between(day, shopAge)
		if i%((shopClosedIssues+shopOpenIssues)/shopSprintIssues) == 0 {
			ago = s.between(10*day, 40*day)
			params["milestone_id"] = sprint["id"]
			params["weight"] = orNull(pick(s.generator, []int{0, 1, 2, 2, 3, 3, 5, 8}))
		}
		s.planIssue(ago, params, i >= shopOpenIssues)
	}
}

func (s *shop) planIssue(ago time.Duration, params object, closed bool) {
	var issue object
	s.plan(ago, s.somebody(), func() { issue = s.do("POST "+s.route+"/issues", params) })
	if !closed {
		return
	}
	s.plan(ago-s.between(time.Hour, min(ago, 30*day)), s.somebody(), func() {
		s.do("PUT "+s.route+"/issues/"+issue.str("iid"), object{"state_event": "close"})
	})
}
