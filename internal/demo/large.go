package demo

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// The large group, acme, has 80 projects: 50 in acme/services, 14 in acme/platform and 16 of its own, among them
// acme/shop. Its people are acme-01 to acme-25, of whom the last five are not members.
//
// It is the same on every run, with its dates counted back from the first request that names it. Only such a
// request sees it, so the lists of the whole instance stay the small sample's.
const (
	largeGroup = "acme"
	shopPath   = largeGroup + "/shop"

	largePeople  = 25
	largeMembers = 20
	largeTeam    = 12 // the members who write code and issues

	firstLargeID = 1001 // of its users, groups and projects

	day = 24 * time.Hour
)

var largeAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)acme|/(projects|groups|users|namespaces)/1\d{3}\b|/contributed_projects`)
})

// namesLargeGroup reports whether a request is about the large group: by path, by id or by a project's name.
func namesLargeGroup(r *http.Request, body []byte) bool {
	if largeAddress().MatchString(r.URL.RequestURI()) {
		return true
	}
	if r.URL.Path == "/api/graphql" {
		return bytes.Contains(body, []byte(largeGroup)) || bytes.Contains(body, []byte("contributedProjects"))
	}
	name := strings.ToLower(r.URL.Query().Get("search"))
	searchesProjects := r.URL.Path == "/api/v4/projects" || r.URL.Query().Get("scope") == "projects"
	return searchesProjects && name != "" && slices.ContainsFunc(largeProjects(), func(path string) bool {
		return strings.HasSuffix(path, "/"+name)
	})
}

// generator makes the large group. It plans steps in any order, then takes them in the order of their times.
// Most go through the API's handlers, so that the data has the shape of later writes.
type generator struct {
	*GitLab
	random *rand.Rand
	start  time.Time
	steps  []step
	people []object
	owner  object // demo-user
}

type step struct {
	ago   time.Duration
	actor object
	take  func()
}

func (g *GitLab) generateLargeGroup() {
	g.generating = true
	defer func() { g.generating = false }()
	g.generated = true

	bases := map[string]int{"Group": firstLargeID, "Project": firstLargeID, "Pipeline": 5001, "Job": 50_001}
	for kind, base := range bases {
		g.lastID[kind] = max(g.lastID[kind], base-1)
	}
	gen := &generator{GitLab: g, random: rand.New(rand.NewPCG(1, 2)), start: g.Now(), owner: g.user("demo-user")}
	g.now = gen.start.Add(-shopAge - 2*day)
	g.actor = gen.owner
	gen.makePeople()
	gen.makeGroups()
	gen.planShop(gen.makeProject(shopPath))
	gen.planOtherProjects()

	slices.SortStableFunc(gen.steps, func(a, b step) int { return cmp.Compare(b.ago, a.ago) })
	for _, step := range gen.steps {
		g.now = gen.start.Add(-step.ago)
		g.actor = step.actor
		step.take()
	}
}

// plan has someone do something that long ago.
func (g *generator) plan(ago time.Duration, actor object, take func()) {
	g.steps = append(g.steps, step{ago, actor, take})
}

// do makes one call, given as "METHOD /path", and returns the object that it answers with.
func (g *generator) do(route string, params object) object {
	method, path, _ := strings.Cut(route, " ")
	c := g.newCall()
	c.params.set(params)
	g.mux.ServeHTTP(c, &http.Request{Method: method, URL: &url.URL{Path: "/api/v4" + path}})
	if c.status >= http.StatusMultipleChoices {
		panic(fmt.Sprintf("large group: %s: %s", route, appendJSON(nil, c.returned)))
	}
	return asObject(c.returned)
}

// in returns a call on a project, for what the API cannot do or does too slowly.
func (g *generator) in(project object) *call {
	c := g.newCall()
	c.project = project
	c.owner = project
	return c
}

func (g *generator) makePeople() {
	for i := range largePeople {
		person := g.newUser(firstLargeID+i, fmt.Sprintf("acme-%02d", i+1), fmt.Sprintf("Acme %02d", i+1))
		g.people = append(g.people, person.set(object{".generated": true}))
	}
}

func (g *generator) makeGroups() {
	group := func(name string, parent any) object {
		return g.do("POST /groups", object{
			"name":        name,
			"path":        strings.ToLower(name),
			"parent_id":   parent,
			"visibility":  "internal",
			"description": "Generated sample data.",
		}).set(object{".generated": true})
	}
	top := group("Acme", nil)
	group("Services", top["id"])
	group("Platform", top["id"])
	for _, person := range g.people[:largeMembers] {
		g.do("POST /groups/acme/members", object{"user_id": person["id"], "access_level": developerAccess})
	}
	for _, area := range areas {
		g.do("POST /groups/acme/labels", object{"name": "area::" + area, "color": "#6699cc"})
	}
}

func (g *generator) makeProject(path string) object {
	namespace, name := cutLast(path, "/")
	return g.do("POST /projects", object{
		"path":         name,
		"namespace_id": namespace,
		"visibility":   "internal",
		"description":  "Generated sample data.",
	}).set(object{".generated": true})
}

// somebody returns a member of the team. The first ones are the busiest.
func (g *generator) somebody() object {
	return g.people[min(g.random.IntN(largeTeam), g.random.IntN(largeTeam))]
}

// colleague returns a member of the team other than person.
func (g *generator) colleague(person object) object {
	for {
		other := g.somebody()
		if !other.same(person) {
			return other
		}
	}
}

// between returns a whole number of seconds in a range.
func (g *generator) between(shortest, longest time.Duration) time.Duration {
	return (shortest + time.Duration(g.random.Int64N(int64(longest-shortest)))).Truncate(time.Second)
}

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func pick[T any](g *generator, choices []T) T { return choices[g.random.IntN(len(choices))] }
