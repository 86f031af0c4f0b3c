package jobs

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Areas are the parts of the shop. An issue's title names one, and the label area::NAME stands for it.
var Areas = []string{"cart", "catalog", "checkout", "inventory", "orders", "payments", "search", "shipping", "users"}

// AreaOf returns the area that an issue's title names.
func AreaOf(title string) string {
	words := strings.Fields(title)
	return words[slices.IndexFunc(words, func(word string) bool { return slices.Contains(Areas, word) })]
}

func addPeople(g *GitLab) Task {
	people := []string{"acme-21", "acme-22", "acme-23", "acme-24", "acme-25"}
	return Task{
		Question: "Add " + strings.Join(people, ", ") + " to acme/shop as developers.",
		Check: func(Answer) error {
			return same(column(having(g.all(project(Shop)+"/members"), "access_level", "30"), "username"), people)
		},
	}
}

func forkProjects(g *GitLab) Task {
	originals := column(g.all("/users/acme-07/projects"), "id")
	return Task{
		Question: "Fork all the projects of acme-07.",
		Check: func(Answer) error {
			return same(column(g.all("/users/demo-user/projects"), "forked_from_project.id"), originals)
		},
	}
}

func closeMergeRequests(g *GitLab) Task {
	before := g.mergeRequests()
	toBeClosed := slices.Concat(having(before, "state", "opened"), having(before, "state", "closed"))
	return Task{
		Question: "Close all open merge requests of acme/shop.",
		Check: func(Answer) error {
			return same(column(having(g.mergeRequests(), "state", "closed"), "iid"), column(toBeClosed, "iid"))
		},
	}
}

func deleteOldBranches(g *GitLab) Task {
	branches := project(Shop) + "/repository/branches"
	var kept []string
	for _, branch := range g.all(branches) {
		if g.age(branch, "commit.committed_date") < 365*day {
			kept = append(kept, branch.Get("name").Str)
		}
	}
	return Task{
		Question: "Delete the branches of acme/shop whose last commit is more than a year old.",
		Check:    func(Answer) error { return same(column(g.all(branches), "name"), kept) },
	}
}

func triage(g *GitLab) Task {
	open := project(Shop) + "/issues?state=opened"
	var want []string
	for _, issue := range g.all(open) {
		area := AreaOf(issue.Get("title").Str)
		labels := append(column(issue.Get("labels").Array(), "@this"), "area::"+area)
		slices.Sort(labels)
		comments := 0
		if issue.Get("description").Str == "" {
			comments = 1
		}
		want = append(want, fmt.Sprint(issue.Get("iid"), labels, comments))
	}
	return Task{
		Question: "Read the open issues of acme/shop. Give each the label area::NAME of the part that it is about (" +
			strings.Join(Areas, ", ") + "), and ask for steps to reproduce where there is no description.",
		Check: func(Answer) error {
			var got []string
			for _, issue := range g.all(open) {
				labels := slices.Sorted(slices.Values(column(issue.Get("labels").Array(), "@this")))
				got = append(got, fmt.Sprint(issue.Get("iid"), labels, issue.Get("user_notes_count").Int()))
			}
			return same(got, want)
		},
	}
}

func editServices(g *GitLab) Task {
	before := map[string]string{}
	for _, path := range g.projects(Services) {
		before[path] = g.file(path, "main", "Dockerfile")
	}
	return Task{
		Question: "In every project of acme/services, open a merge request that changes golang:1.25 to golang:1.26 " +
			"in the Dockerfile.",
		Check: func(Answer) error {
			var problems []error
			for path, old := range before {
				edited := strings.Replace(old, "golang:1.25", "golang:1.26", 1)
				problems = append(problems, g.proposes(path, "main", "Dockerfile", edited))
			}
			return errors.Join(problems...)
		},
	}
}

// proposes checks that one open merge request would give a file that content, and that its target lacks it so far.
func (g *GitLab) proposes(projectPath, target, path, content string) error {
	open := having(g.all(project(projectPath)+"/merge_requests?state=opened"), "target_branch", target)
	switch {
	case len(open) != 1:
		return fmt.Errorf("%s has %d open merge requests into %s", projectPath, len(open), target)
	case g.file(projectPath, open[0].Get("source_branch").Str, path) != content:
		return fmt.Errorf("the merge request of %s has another %s", projectPath, path)
	case g.file(projectPath, target, path) == content:
		return fmt.Errorf("%s of %s was changed directly", target, projectPath)
	}
	return nil
}

func answerThreads(g *GitLab) Task {
	iid, route := g.mergeRequestFrom("feature/gift-cards")
	unresolved := column(having(g.all(route+"/discussions"), "notes.0.resolved", "false"), "id")
	return Task{
		Question: "Answer each open thread of acme/shop!" + iid + " and resolve it.",
		Given:    map[string]string{"iid": iid},
		Check: func(Answer) error {
			resolved := having(g.all(route+"/discussions"), "notes.0.resolved", "true")
			return same(column(having(resolved, "notes.#.author.username|1", "demo-user"), "id"), unresolved)
		},
	}
}

func backport(g *GitLab) Task {
	const path = "internal/money/round.go"
	iid, _ := g.mergeRequestFrom("fix/rounding")
	return Task{
		Question: "Backport acme/shop!" + iid + " to release/2.0, in a merge request.",
		Given:    map[string]string{"iid": iid},
		Check:    func(Answer) error { return g.proposes(Shop, "release/2.0", path, g.file(Shop, "main", path)) },
	}
}

func copyFile(g *GitLab) Task {
	return Task{
		Question: "Copy openapi.yml from acme/platform/api-spec to docs/openapi.yml in acme/shop, " +
			"on a new branch api-docs.",
		Check: func(Answer) error {
			if g.file(Shop, "api-docs", "docs/openapi.yml") != g.file(Platform+"/api-spec", "main", "openapi.yml") {
				return errors.New("the copy differs")
			}
			return nil
		},
	}
}
