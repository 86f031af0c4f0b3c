package demo

import (
	"fmt"
	"maps"
	"strings"
	"time"
)

var areas = []string{"cart", "catalog", "checkout", "inventory", "orders", "payments", "search", "shipping", "users"}

// largeProjects returns the paths of the group's 80 projects.
func largeProjects() []string {
	var paths []string
	for name := range strings.FieldsSeq(`shop website mobile-ios mobile-android handbook design-system admin-console
		storefront analytics newsletter status-page partner-portal warehouse translations load-tests sandbox`) {
		paths = append(paths, largeGroup+"/"+name)
	}
	for name := range strings.FieldsSeq(`api-spec gateway ingress logging metrics tracing terraform helm-charts
		ci-templates base-images vault-config dns backups runners`) {
		paths = append(paths, largeGroup+"/platform/"+name)
	}
	for _, area := range append([]string{"reviews"}, areas...) {
		for kind := range strings.FieldsSeq("api worker importer exporter cache") {
			paths = append(paths, largeGroup+"/services/"+area+"-"+kind)
		}
	}
	return paths
}

// planOtherProjects fills all but acme/shop, and gives acme-07 twelve projects of their own.
func (g *generator) planOtherProjects() {
	for i, path := range largeProjects()[1:] {
		project := g.makeProject(path)
		project["star_count"] = g.random.IntN(60)
		g.planCommits(project, i)
		g.protect(project, i)
		g.planTokens(project)
	}
	g.actor = g.people[6]
	for i := range 12 {
		project := g.makeProject(fmt.Sprintf("%s/experiment-%02d", g.actor["username"], i+1))
		c := g.in(project)
		c.push("main", c.newCommit("Initial commit", map[string]string{"README.md": "# An experiment\n"}))
	}
}

// planCommits gives a project its files and a history, a longer one in acme/platform. demo-user has a part in some.
func (g *generator) planCommits(project object, index int) {
	c := g.in(project)
	files := projectFiles(project.str("path"), index%11 == 3)
	c.repository().branches["main"] = c.newCommit("Initial commit", files)

	count := 2 + g.random.IntN(4)
	if project.obj("namespace").str("path") == "platform" {
		count = 20 + g.random.IntN(110)
	}
	commit := func() {
		head := c.branchHead("main")
		changed := maps.Clone(head.files)
		changed["main.go"] = revised(changed["main.go"])
		c.push("main", c.newCommit(g.changeTitle(project.str("path")), changed, head))
	}
	for range count {
		g.plan(g.between(time.Hour, shopAge), g.somebody(), commit)
	}
	if index%6 == 2 {
		g.plan(g.between(day, 300*day), g.owner, commit)
	}
}

// protect guards the default branch of most projects. A few have no rule, and a few allow a forced push.
func (g *generator) protect(project object, index int) {
	if index%26 == 9 {
		return
	}
	route := "POST /projects/" + project.str("id") + "/protected_branches"
	g.do(route, object{"name": "main", "allow_force_push": index%16 == 5})
	if index%4 == 0 {
		g.do(route, object{"name": "release/*"})
	}
}

// planTokens makes up to three access tokens: some have expired, some expire within 30 days, and some are revoked.
func (g *generator) planTokens(project object) {
	const expiring, expired = 8, 8 // percent
	route := "/projects/" + project.str("id") + "/access_tokens"
	for _, name := range []string{"release-bot", "renovate", "mirror"}[:g.random.IntN(4)] {
		daysLeft := 45 + g.random.IntN(200)
		switch {
		case g.chance(expiring):
			daysLeft = 2 + g.random.IntN(25)
		case g.chance(expired):
			daysLeft = -2 - g.random.IntN(25)
		}
		revoked := g.chance(15)
		g.plan(g.between(60*day, 110*day), g.owner, func() {
			token := g.do("POST "+route, object{
				"name":       name,
				"scopes":     []string{"read_repository"},
				"expires_at": date(g.start.AddDate(0, 0, daysLeft)),
			})
			if revoked {
				g.do("DELETE "+route+"/"+token.str("id"), nil)
			}
		})
	}
}
