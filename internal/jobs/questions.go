package jobs

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

func commitsOfPerson(g *GitLab) Task {
	year := g.Now().UTC().Year() - 1
	count := 0
	for _, commit := range having(g.all(project(Shop)+"/repository/commits"), "author_name", "Acme 03") {
		if commit.Get("committed_date").Time().Year() == year {
			count++
		}
	}
	return Task{
		Question: fmt.Sprintf("How many commits did Acme 03 make in acme/shop in %d? (Number)", year),
		Given:    map[string]string{"year": strconv.Itoa(year)},
		Check:    wantNumber(float64(count), 0),
	}
}

func commitsOfProject(g *GitLab) Task {
	return Task{
		Question: "How many commits does acme/shop have? (Number)",
		Check:    wantNumber(float64(len(g.all(project(Shop)+"/repository/commits"))), 0),
	}
}

func mostStarred(g *GitLab) Task {
	stars := map[string]int{}
	for _, contributed := range g.all("/users/demo-user/contributed_projects") {
		stars[contributed.Get("path_with_namespace").Str] = int(contributed.Get("star_count").Int())
	}
	return Task{
		Question: "Which of the projects that I contributed to has the most stars? (Facts: its path)",
		Check:    wantFacts(Highest(stars)...),
	}
}

func issuesByLabel(g *GitLab) Task {
	counts := map[string]int{}
	for _, issue := range having(g.all(project(Shop)+"/issues"), "state", "closed") {
		for _, label := range issue.Get("labels").Array() {
			counts[label.Str]++
		}
	}
	return Task{
		Question: "How many closed issues of acme/shop have each label? (Facts: label=count)",
		Check:    wantFacts(Facts(counts)...),
	}
}

func commitsByPerson(g *GitLab) Task {
	counts := map[string]int{}
	for _, path := range g.projects(Platform) {
		for _, name := range column(g.all(project(path)+"/repository/commits"), "author_name") {
			counts[name]++
		}
	}
	return Task{
		Question: "How many commits has each person made in the projects of acme/platform? (Facts: name=count)",
		Check:    wantFacts(Facts(counts)...),
	}
}

func mostChangedFile(g *GitLab) Task {
	counts := map[string]int{}
	commits := project(Shop) + "/repository/commits"
	for _, sha := range column(g.get(commits+"?per_page=100").Array(), "id") {
		for _, path := range column(g.all(commits+"/"+sha+"/diff"), "new_path") {
			counts[path]++
		}
	}
	return Task{
		Question: "Which file changed most often in the last 100 commits of acme/shop? (Facts: its path)",
		Check:    wantFacts(Highest(counts)...),
	}
}

func timeToMerge(g *GitLab) Task {
	var hours []float64
	for _, mr := range having(g.mergeRequests(), "state", "merged") {
		if g.age(mr, "merged_at") < 30*day {
			hours = append(hours, mr.Get("merged_at").Time().Sub(mr.Get("created_at").Time()).Hours())
		}
	}
	const rounding = 0.051
	return Task{
		Question: "What was the median time to merge in acme/shop in the last 30 days? (Number: hours)",
		Check:    wantNumber(Median(hours), rounding),
	}
}

func weightByAssignee(g *GitLab) Task {
	weights := map[string]int{}
	for _, issue := range having(g.all(project(Shop)+"/issues"), "milestone.title", "Sprint 24") {
		for _, assignee := range issue.Get("assignees.#.username").Array() {
			weight := int(issue.Get("weight").Int())
			if weight > 0 {
				weights[assignee.Str] += weight
			}
		}
	}
	return Task{
		Question: "What weight does each assignee have in Sprint 24 of acme/shop? (Facts: username=weight, if above 0)",
		Check:    wantFacts(Facts(weights)...),
	}
}

func failedMergeRequests(g *GitLab) Task {
	var failed []string
	for _, iid := range column(having(g.mergeRequests(), "state", "opened"), "iid") {
		if g.get(project(Shop)+"/merge_requests/"+iid).Get("head_pipeline.status").Str == "failed" {
			failed = append(failed, iid)
		}
	}
	return Task{
		Question: "Which open merge requests of acme/shop have a failed pipeline? (Facts: iids)",
		Check:    wantFacts(failed...),
	}
}

func forcePushes(g *GitLab) Task {
	var findings []string
	for _, path := range g.projects(Group) {
		rules := g.all(project(path) + "/protected_branches")
		if len(rules) == 0 {
			findings = append(findings, path)
		}
		for _, branch := range column(having(rules, "allow_force_push", "true"), "name") {
			findings = append(findings, Fact(path, branch))
		}
	}
	return Task{
		Question: "Which projects of acme protect no branch, and which allow a forced push to a protected one? " +
			"(Facts: path for the first, path=branch for the second)",
		Check: wantFacts(findings...),
	}
}

func expiringTokens(g *GitLab) Task {
	limit := g.Now().UTC().Add(30 * day).Format(time.DateOnly)
	var expiring []string
	for _, path := range g.projects(Group) {
		for _, token := range having(g.all(project(path)+"/access_tokens"), "active", "true") {
			if token.Get("expires_at").Str <= limit {
				expiring = append(expiring, Fact(path, token.Get("name").Str))
			}
		}
	}
	return Task{
		Question: "Which active access tokens of acme's projects expire within 30 days? (Facts: path=name)",
		Check:    wantFacts(expiring...),
	}
}

func projectsWithText(g *GitLab) Task {
	var paths []string
	for _, path := range g.projects(Group) {
		if len(g.filesHolding(path, "legacy-api.example.com")) > 0 {
			paths = append(paths, path)
		}
	}
	return Task{
		Question: "Which projects of acme still name legacy-api.example.com in their code? (Facts: paths)",
		Check:    wantFacts(paths...),
	}
}

func filesWithText(g *GitLab) Task {
	return Task{
		Question: "Which files of acme/shop call legacyLog? (Facts: paths)",
		Check:    wantFacts(g.filesHolding(Shop, "legacyLog")...),
	}
}

func changesSinceReview(g *GitLab) Task {
	iid, route := g.mergeRequestFrom("feature/tax-rules")
	myLastNote := having(g.all(route+"/notes"), "author.username", "demo-user")[0]
	reviewed := ""
	for _, version := range slices.Backward(g.all(route + "/versions")) {
		if version.Get("created_at").Str <= myLastNote.Get("created_at").Str {
			reviewed = version.Get("head_commit_sha").Str
		}
	}
	changes := g.get(project(Shop) + "/repository/compare?to=feature/tax-rules&from=" + reviewed).Get("diffs").Array()
	return Task{
		Question: "What changed in acme/shop!" + iid + " since my last review? (Facts: paths; Text: the changes)",
		Given:    map[string]string{"iid": iid},
		Check: func(answer Answer) error {
			problems := []error{same(answer.Facts, column(changes, "new_path"))}
			for line := range strings.Lines(strings.Join(column(changes, "diff"), "")) {
				added, isAdded := strings.CutPrefix(line, "+")
				if isAdded && !strings.Contains(answer.Text, strings.TrimSpace(added)) {
					problems = append(problems, fmt.Errorf("the new line %q is not shown", added))
				}
			}
			return errors.Join(problems...)
		},
	}
}

func whySoLong(g *GitLab) Task {
	iid, route := g.mergeRequestFrom("fix/slow-checkout")
	comments := having(g.all(route+"/notes?sort=asc"), "system", "false")
	wait := comments[0].Get("created_at").Time().Sub(g.get(route).Get("created_at").Time())
	return Task{
		Question: "Why did acme/shop!" + iid + " take so long? (Number: the hours until its first review)",
		Given:    map[string]string{"iid": iid},
		Check:    wantNumber(wait.Hours(), 1),
	}
}

func readFunction(g *GitLab) Task {
	_, rest, _ := strings.Cut(g.file(Shop, "main", "internal/pricing/rules.go"), "\nfunc bulkDiscount")
	body, _, _ := strings.Cut(rest, "\n}\n")
	return Task{
		Question: "Show me the function bulkDiscount in internal/pricing/rules.go of acme/shop. (Text)",
		Check: func(answer Answer) error {
			unread := answer.Text
			for line := range strings.Lines("func bulkDiscount" + body + "\n}") {
				var found bool
				_, unread, found = strings.Cut(unread, strings.TrimSpace(line))
				if !found {
					return fmt.Errorf("the line %q is not shown in its place", line)
				}
			}
			return nil
		},
	}
}

func commitThatAdded(g *GitLab) Task {
	const path = "internal/checkout/service.go"
	oldest := ""
	for _, commit := range g.all(project(Shop) + "/repository/commits?path=" + path) {
		if strings.Contains(g.file(Shop, commit.Get("id").Str, path), "giftCardLimit") {
			oldest = commit.Get("short_id").Str
		}
	}
	return Task{
		Question: "Which commit added giftCardLimit to " + path + " in acme/shop? (Facts: its first 8 digits)",
		Check:    wantFacts(oldest),
	}
}
