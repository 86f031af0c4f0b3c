package demo

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"
)

func (g *GitLab) commitRoutes() {
	const one = inRepository + "/commits/{sha}"
	g.handle("GET "+inRepository+"/commits", func(c *call) any {
		page := c.page(listCommits(c))
		if !c.params.is("with_stats") { // lib/api/commits.rb
			return page
		}
		return each(page, func(shown object) object {
			k := c.commit(shown.str("id"))
			return shown.with(object{"stats": stats(diffs(k.parent(), k))})
		})
	})
	g.handle("GET "+one+"/sequence", func(c *call) any {
		return object{"count": len(c.commit(c.path("sha")).history())}
	})
	g.handle("GET "+one, func(c *call) any { return c.commitDetail(c.commit(c.path("sha"))) })
	g.list(one+"/diff", func(c *call) []object {
		k := c.commit(c.path("sha"))
		return c.pruneDiffs(diffs(k.parent(), k))
	})
	g.list(one+"/merge_requests", func(c *call) []object {
		if !c.since("18.2") { // doc/api/commits.md
			delete(c.params, "state")
		}
		sha := c.commit(c.path("sha")).sha
		return where(c.project.list(".merge_requests"), func(mr object) bool {
			return mr.str("merge_commit_sha") == sha || find(latestVersion(mr).list(".commits"), "id", sha) != nil
		})
	})
	g.handle("POST "+one+"/cherry_pick", func(c *call) any {
		k := c.commit(c.path("sha"))
		return c.replay("cherry-pick", k.fields.str("message"), k.parent(), k)
	})
	g.handle("POST "+one+"/revert", func(c *call) any {
		k := c.commit(c.path("sha"))
		return c.replay("revert", `Revert "`+k.fields.str("title")+`"`, k, k.parent())
	})
	g.handle("GET "+inRepository+"/compare", func(c *call) any {
		c.require("from to")
		from := c.lookup(c.param("from"))
		to := c.lookup(c.param("to"))
		if from == nil || to == nil {
			panic(notFound("Ref"))
		}
		commits := each(to.since(from), (*commit).shown)
		base := from
		if !c.params.is("straight") {
			base = mergeBase(from, to)
		}
		return object{
			"commit":           first(commits),
			"commits":          reversed(commits),
			"diffs":            c.limitDiffs(diffs(base, to)),
			"compare_timeout":  false,
			"compare_same_ref": from == to,
			"web_url":          c.link("compare", from.sha+"..."+to.sha),
		}
	})
	g.handle("GET "+inRepository+"/merge_base", func(c *call) any {
		refs := c.params.strs("refs")
		if len(refs) != 2 {
			panic(refuse(http.StatusBadRequest, "Provide exactly 2 refs"))
		}
		return mergeBase(c.commit(refs[0]), c.commit(refs[1])).fields
	})
	g.handle("GET "+inRepository+"/contributors", contributors)
}

// listCommits answers a ref that does not exist with an empty list, as lib/api/commits.rb does.
func listCommits(c *call) []object {
	from, to, isRange := strings.Cut(c.param("ref_name"), "..")
	head := c.lookup(from)
	var base *commit
	if isRange {
		base = head
		head = c.lookup(strings.TrimPrefix(to, "."))
	}
	commits := head.since(base)
	firstParent := c.params.is("first_parent")
	switch {
	case c.params.is("all"):
		commits = reversed(c.repository().commits)
	case firstParent:
		commits = nil
		for k := head; k != nil && !base.contains(k); k = k.parent() {
			commits = append(commits, k)
		}
	}
	name := c.param("path")
	if name != "" {
		commits = where(commits, func(k *commit) bool {
			// Along first parents, a merge is what brings a change.
			return k.touches(name) || firstParent && k.files[name] != k.parent().tree()[name]
		})
	}
	author := c.param("author")
	if author != "" {
		commits = where(commits, func(k *commit) bool {
			return strings.Contains(k.fields.str("author_name")+" <"+k.fields.str("author_email")+">", author)
		})
	}
	return each(commits, (*commit).shown)
}

// contributors leaves merges out, and starts with the fewest commits: lib/api/repositories.rb.
func contributors(c *call) any {
	if !c.since("17.4") { // doc/api/repositories.md
		delete(c.params, "ref")
	}
	byEmail := map[string]object{}
	for _, k := range c.commit(c.param("ref")).history() {
		if len(k.parents) > 1 {
			continue
		}
		address := k.fields.str("author_email")
		if byEmail[address] == nil {
			byEmail[address] = object{"name": k.fields["author_name"], "email": address, "additions": 0, "deletions": 0}
		}
		byEmail[address]["commits"] = byEmail[address].num("commits") + 1
	}
	c.params["order_by"] = cmp.Or(c.param("order_by"), "commits")
	c.params["sort"] = cmp.Or(c.param("sort"), "asc")
	return c.cut(c.sorted(each(sortedKeys(byEmail), func(address string) object { return byEmail[address] })))
}

func (c *call) commitDetail(k *commit) object {
	pipeline := first(having(c.pipelines(), "sha", k.sha))
	return k.fields.with(object{
		"stats":         stats(diffs(k.parent(), k)),
		"status":        pipeline.get("status"),
		"project_id":    c.project["id"],
		"last_pipeline": pipeline.only(pipelineBasics),
	})
}

func (c *call) replay(verb, message string, from, to *commit) object {
	c.require("branch")
	head := c.branchHead(c.param("branch"))
	files, ok := apply(from, to, head)
	sorry := "Sorry, we cannot " + verb + " this commit automatically."
	switch {
	case !ok:
		panic(refusal{http.StatusBadRequest, object{"message": sorry, "error_code": "conflict"}})
	case len(changedPaths(head.files, files)) == 0:
		panic(refusal{http.StatusBadRequest, object{"message": sorry, "error_code": "empty"}})
	}
	if c.params.is("dry_run") { // lib/api/commits.rb
		c.status = http.StatusOK
		return object{"dry_run": "success"}
	}
	k := c.newCommit(message, files, head)
	c.push(c.param("branch"), k)
	return k.fields
}

func (c *call) branchHead(name string) *commit {
	head := c.repository().branches[name]
	if head == nil {
		panic(notFound("Branch"))
	}
	return head
}

func (c *call) branch(name string) object {
	head := c.branchHead(name)
	isDefault := name == c.project.str("default_branch")
	return object{
		"name":                 name,
		"commit":               head.fields,
		"default":              isDefault,
		"merged":               !isDefault && c.lookup("") != head && c.lookup("").contains(head),
		"protected":            c.protects(".protected_branches", name),
		"can_push":             true,
		"developers_can_push":  false,
		"developers_can_merge": false,
		"web_url":              c.link("tree", name),
	}
}

func (c *call) protects(table, name string) bool {
	return slices.ContainsFunc(c.project.list(table), func(rule object) bool {
		// A wildcard also matches slashes: app/models/ref_matcher.rb.
		matches, _ := path.Match(strings.ReplaceAll(rule.str("name"), "/", ":"), strings.ReplaceAll(name, "/", ":"))
		return matches
	})
}

func (g *GitLab) branchRoutes() {
	const branches = inRepository + "/branches"
	g.list(branches, func(c *call) []object { return each(sortedKeys(c.repository().branches), c.branch) })
	g.handle("GET "+branches+"/{key}", func(c *call) any { return c.branch(c.path("key")) })
	g.handle("POST "+branches, func(c *call) any {
		c.require("branch ref")
		name := c.param("branch")
		head := c.lookup(c.param("ref"))
		switch {
		case head == nil:
			panic(refuse(http.StatusBadRequest, "Invalid reference name: "+c.param("ref")))
		case strings.ContainsAny(name, " ~^:?*[\\") || strings.Contains(name, ".."):
			panic(refuse(http.StatusBadRequest, "Branch name is invalid"))
		case c.repository().branches[name] != nil:
			panic(refuse(http.StatusBadRequest, "Branch already exists"))
		}
		c.repository().branches[name] = head
		return c.branch(name)
	})
	g.handle("DELETE "+branches+"/{key}", func(c *call) any {
		branch := c.branch(c.path("key"))
		if branch.is("default") || branch.is("protected") {
			panic(refuse(http.StatusForbidden, "403 Forbidden"))
		}
		delete(c.repository().branches, c.path("key"))
		return nil
	})
}

func (g *GitLab) releaseRoutes() {
	const tags = inRepository + "/tags"
	g.list(tags, func(c *call) []object { return reversed(c.project.list(".tags")) })
	g.handle("POST "+tags, func(c *call) any { return c.newTag(c.param("message")) })
	g.handle("GET "+tags+"/{key}", func(c *call) any {
		return must(c.project.list(".tags"), "name", c.path("key"), "Tag")
	})
	g.handle("DELETE "+tags+"/{key}", func(c *call) any {
		c.project.remove(".tags", "name", must(c.project.list(".tags"), "name", c.path("key"), "Tag").str("name"))
		return nil
	})
	g.collect(collection{
		noun:        "Release",
		lacks:       "id updated_at",
		keys:        "tag_name",
		unique:      "tag_name",
		required:    "tag_name",
		newestFirst: true,
		fields:      `{"name":"", "description":null, "released_at":""}`,
		created: func(c *call, release object) {
			name := c.param("tag_name")
			tag := find(c.project.list(".tags"), "name", name)
			if tag == nil {
				tag = c.newTag(c.param("tag_message"))
			}
			release.set(object{
				"tag_name":         name,
				"name":             cmp.Or(c.param("name"), name),
				"released_at":      cmp.Or(c.param("released_at"), c.timestamp()),
				"upcoming_release": false,
				"author":           c.actor,
				"commit":           tag["commit"],
				"_links":           object{"self": c.link("releases", name)},
				"assets": live(func() any {
					return object{"count": len(release.list(".links")), "links": release.list(".links")}
				}),
			})
		},
	}, inProject+"/releases")
	g.handle("GET "+inProject+"/releases/permalink/latest", func(c *call) any {
		return must(reversed(c.project.list(".releases")), "upcoming_release", "false", "Release")
	})
	g.collect(collection{noun: "Link", required: "name url", fields: `{"name":"", "url":"", "link_type":"other"}`},
		inProject+"/releases/{release}/assets/links")
}

func (c *call) newTag(message string) object {
	c.require("tag_name ref")
	project := c.project
	name := c.param("tag_name")
	target := c.lookup(c.param("ref"))
	switch {
	case target == nil:
		panic(refuse(http.StatusBadRequest, "Target "+c.param("ref")+" is invalid"))
	case find(project.list(".tags"), "name", name) != nil:
		panic(refuse(http.StatusBadRequest, "Tag "+name+" already exists"))
	}
	var createdAt any // only an annotated tag has one: doc/api/tags.md
	if message != "" {
		createdAt = c.timestamp()
	}
	return project.add(".tags", object{
		"name":       name,
		"message":    message,
		"target":     target.sha,
		"commit":     target.fields,
		"created_at": createdAt,
		"protected":  live(func() any { return c.protects(".protected_tags", name) }),
		"release": live(func() any {
			return find(project.list(".releases"), "tag_name", name).only("tag_name description")
		}),
	})
}
