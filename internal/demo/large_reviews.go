package demo

import (
	"fmt"
	"strings"
	"time"
)

// plannedRequest is a merge request of acme/shop while its steps are planned.
type plannedRequest struct {
	*shop
	branch   string
	author   object
	reviewer object
	created  object // once it has been opened
	commits  int
}

func (s *shop) newRequest(branch string, author object) *plannedRequest {
	return &plannedRequest{shop: s, branch: branch, author: author, reviewer: s.colleague(author)}
}

func (s *shop) planMergeRequests() {
	const (
		mergedStories = 2
		openStories   = 2
		mergedLately  = 100 // in the last 30 days
	)
	for i := range shopMergedRequests - mergedStories {
		mergedAgo := s.between(31*day, 360*day)
		if i < mergedLately {
			mergedAgo = s.between(time.Hour, 29*day)
		}
		s.planMerged(fmt.Sprint("change-", i+1), mergedAgo)
	}
	for i := range shopClosedRequests {
		s.planClosed(fmt.Sprint("idea-", i+1))
	}
	for i := range shopOpenRequests - openStories {
		s.planOpen(i)
	}
	s.planThreads()
	s.planSecondReview()
	s.planSlowMerge()
	s.planFixToBackport()
}

func (s *shop) planMerged(branch string, mergedAgo time.Duration) {
	r := s.newRequest(branch, s.somebody())
	wait := min(s.between(2*time.Hour, 5*day), s.between(2*time.Hour, 5*day))
	path := ""
	r.push(mergedAgo+wait, "", "", func() map[string]string {
		path = s.freeSource()
		s.reserved[path] = true
		return map[string]string{path: revised(s.mainFile(path))}
	})
	r.open(mergedAgo + wait)
	r.approve(mergedAgo + wait/4)
	r.merge(mergedAgo)
	s.plan(mergedAgo, r.author, func() { delete(s.reserved, path) })
}

func (s *shop) planClosed(branch string) {
	r := s.newRequest(branch, s.somebody())
	ago := s.between(20*day, 330*day)
	r.push(ago, "", "", newSource(pick(s.generator, areas), "draft", 2))
	r.open(ago)
	r.call(ago-s.between(day, 14*day), r.author, "PUT", "", object{"state_event": "close"})
}

// planOpen makes an open merge request. Every fifth has a failed pipeline, and every ninth a conflict.
func (s *shop) planOpen(index int) {
	area := areas[index%len(areas)]
	r := s.newRequest(fmt.Sprintf("feature/%s-%d", area, index+1), s.somebody())
	ago := s.between(day, ciPeriod)
	failing := ""
	if index%5 == 0 {
		failing = "unit"
	}
	changes := newSource(area, fmt.Sprint("option", index+1), 3)
	if index%9 == 4 {
		changes = func() map[string]string {
			return map[string]string{busiestFile: revised(revised(s.mainFile(busiestFile))) + "\n// " + r.branch + "\n"}
		}
	}
	r.push(ago, "", failing, changes)
	r.open(ago)
}

// planThreads leaves demo-user twelve threads to answer.
func (s *shop) planThreads() {
	const threads = 12
	r := s.newRequest("feature/gift-cards", s.owner)
	r.push(4*day, "Add gift cards", "", newSource("payments", "giftcard", threads))
	r.open(4 * day)
	remarks := []string{
		"Can id be zero here?",
		"This message should name the card.",
		"Please wrap this error.",
		"Is this step safe to repeat?",
	}
	for i := range threads {
		const firstCall, linesInFunction = 6, 6
		ago := 3*day - time.Duration(i)*time.Minute
		r.comment(ago, "internal/payments/giftcard.go", firstCall+i*linesInFunction, remarks[i%len(remarks)])
	}
}

// planSecondReview has demo-user review three files, after which the author changes one and adds another.
func (s *shop) planSecondReview() {
	const rates = "internal/orders/taxrates.go"
	r := s.newRequest("feature/tax-rules", s.people[3])
	r.reviewer = s.owner
	r.push(6*day, "Add tax rules", "", func() map[string]string {
		files := map[string]string{}
		for _, path := range []string{rates, "internal/orders/taxzones.go", "internal/orders/taxreport.go"} {
			files[path] = sourceFile(path, "log.Info", 6)
		}
		return files
	})
	r.open(6 * day)
	r.comment(5*day, rates, 7, "This should pass the tax zone, and it needs a test.")
	r.push(3*day, "Pass the tax zone", "", func() map[string]string {
		content := s.c.branchHead(r.branch).files[rates]
		return map[string]string{rates: strings.Replace(content, "run(id, 1)", "run(id, zoneOf(id))", 1)}
	})
	r.push(2*day, "Test the tax rates", "", newSource("orders", "taxrates_test", 1))
}

// planSlowMerge takes 19 days, 12 of them before the first review.
func (s *shop) planSlowMerge() {
	const path = "internal/checkout/prefetch.go"
	r := s.newRequest("fix/slow-checkout", s.people[1])
	revise := func() map[string]string {
		return map[string]string{path: revised(s.c.branchHead(r.branch).files[path])}
	}
	r.push(24*day, "Prefetch the cart at checkout", "", newSource("checkout", "prefetch", 2))
	r.open(24 * day)
	r.comment(12*day, path, 7, "This needs a limit.")
	r.push(10*day, "Limit the prefetch", "unit", revise)
	r.push(8*day, "Mend the test", "", revise)
	r.approve(6 * day)
	r.merge(5 * day)
}

// planFixToBackport merges a fix that the release branches lack.
func (s *shop) planFixToBackport() {
	r := s.newRequest("fix/rounding", s.people[2])
	r.push(3*day, "Round half a cent up", "", func() map[string]string {
		return map[string]string{roundingFile: strings.Replace(s.mainFile(roundingFile), "int(x)", "int(x + 0.5)", 1)}
	})
	r.open(3 * day)
	r.approve(2*day + time.Hour)
	r.merge(2 * day)
}

func newSource(area, name string, functions int) func() map[string]string {
	path := "internal/" + area + "/" + name + ".go"
	return func() map[string]string { return map[string]string{path: sourceFile(path, "log.Info", functions)} }
}

// push plans a commit and its pipeline, in which the job named failing fails. An empty message is made up.
func (r *plannedRequest) push(ago time.Duration, message, failing string, changes func() map[string]string) {
	r.commits++
	r.plan(ago, r.author, func() {
		files := changes()
		if message == "" {
			message = r.changeTitle(areaOf(sortedKeys(files)[0]))
		}
		r.c.push(r.branch, r.commitOn(r.branch, message, files))
	})
	r.planPipeline(ago, r.author, r.branch, failing)
}

// open plans the merge request itself, under its first commit's title.
func (r *plannedRequest) open(ago time.Duration) {
	r.plan(ago-time.Minute, r.author, func() {
		r.created = r.do("POST "+r.route+"/merge_requests", object{
			"source_branch":        r.branch,
			"target_branch":        "main",
			"title":                r.c.branchHead(r.branch).fields["title"],
			"description":          "Generated sample data.",
			"reviewer_ids":         []string{r.reviewer.str("id")},
			"remove_source_branch": true,
		})
	})
}

func (r *plannedRequest) address() string { return r.route + "/merge_requests/" + r.created.str("iid") }

func (r *plannedRequest) call(ago time.Duration, actor object, method, path string, params object) {
	r.plan(ago, actor, func() { r.do(method+" "+r.address()+path, params) })
}

func (r *plannedRequest) comment(ago time.Duration, path string, line int, body string) {
	r.plan(ago, r.reviewer, func() {
		position := r.do("GET "+r.address(), nil).obj("diff_refs").with(object{
			"position_type": "text",
			"old_path":      path,
			"new_path":      path,
			"new_line":      line,
		})
		r.do("POST "+r.address()+"/discussions", object{"body": body, "position": position})
	})
}

func (r *plannedRequest) approve(ago time.Duration) { r.call(ago, r.reviewer, "POST", "/approve", nil) }

func (r *plannedRequest) merge(ago time.Duration) {
	r.plannedCommits += r.commits + 1
	r.call(ago, r.reviewer, "PUT", "/merge", nil)
	r.planPipeline(ago, r.reviewer, "main", brokenOnMain(ago))
}
