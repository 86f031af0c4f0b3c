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
	g.list(inRepository+"/commits", func(c *call) []object {
		from, to, isRange := strings.Cut(c.param("ref_name"), "..")
		commits := c.lookup(from).history()
		switch {
		case isRange:
			commits = c.lookup(strings.TrimPrefix(to, ".")).since(c.lookup(from))
		case c.params.is("all"):
			commits = reversed(c.repository().commits)
		}
		if name := c.param("path"); name != "" {
			commits = where(commits, func(k *commit) bool { return k.touches(name) })
		}
		if author := c.param("author"); author != "" {
			commits = where(commits, func(k *commit) bool {
				return strings.Contains(k.fields.str("author_name")+" <"+k.fields.str("author_email")+">", author)
			})
		}
		return each(commits, (*commit).shown)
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
		from, to := c.commit(c.param("from")), c.commit(c.param("to"))
		commits, base := each(to.since(from), (*commit).shown), from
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
	g.list(inRepository+"/contributors", func(c *call) []object {
		commits := each(c.lookup(c.param("ref")).history(), (*commit).shown)
		return where(each(c.root.list(".users"), func(user object) object {
			return object{
				"name":      user["name"],
				"email":     email(user),
				"commits":   len(having(commits, "author_email", email(user))),
				"additions": 0,
				"deletions": 0,
			}
		}), func(o object) bool { return o.num("commits") > 0 })
	})
}

func (c *call) commitDetail(k *commit) object {
	pipeline := first(having(c.pipelines(), "sha", k.sha))
	return k.fields.with(
		object{
			"stats":         stats(diffs(k.parent(), k)),
			"status":        pipeline.get("status"),
			"project_id":    c.project["id"],
			"last_pipeline": pipeline.only(pipelineBasics),
		},
	)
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
	k := c.newCommit(message, files, head)
	if !c.params.is("dry_run") {
		c.push(c.param("branch"), k)
	}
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
	head, isDefault := c.branchHead(name), name == c.project.str("default_branch")
	return object{
		"name":    name,
		"commit":  head.fields,
		"default": isDefault,
		"merged":  !isDefault && c.lookup("") != head && c.lookup("").contains(head),
		"protected": c.protects(
			".protected_branches",
			name,
		),
		"can_push":             true,
		"developers_can_push":  false,
		"developers_can_merge": false,
		"web_url":              c.link("tree", name),
	}
}

func (c *call) protects(table, name string) bool {
	return slices.ContainsFunc(c.project.list(table), func(rule object) bool {
		ok, _ := path.Match(rule.str("name"), name)
		return ok
	})
}

func (g *GitLab) branchRoutes() {
	const branches = inRepository + "/branches"
	g.list(branches, func(c *call) []object { return each(sortedKeys(c.repository().branches), c.branch) })
	g.handle("GET "+branches+"/{key}", func(c *call) any { return c.branch(c.path("key")) })
	g.handle("POST "+branches, func(c *call) any {
		c.require("branch ref")
		name, head := c.param("branch"), c.lookup(c.param("ref"))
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
		if branch := c.branch(c.path("key")); branch.is("default") || branch.is("protected") {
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
	g.handle(
		"GET "+tags+"/{key}",
		func(c *call) any { return must(c.project.list(".tags"), "name", c.path("key"), "Tag") },
	)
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
				"assets": live(
					func() any { return object{"count": len(release.list(".links")), "links": release.list(".links")} },
				),
			})
		},
	}, inProject+"/releases")
	g.handle("GET "+inProject+"/releases/permalink/latest", func(c *call) any {
		return must(reversed(c.project.list(".releases")), "upcoming_release", "false", "Release")
	})
	g.collect(
		collection{noun: "Link", required: "name url", fields: `{"name":"", "url":"", "link_type":"other"}`},
		inProject+"/releases/{release}/assets/links",
	)
}

func (c *call) newTag(message string) object {
	c.require("tag_name ref")
	project, name, target := c.project, c.param("tag_name"), c.lookup(c.param("ref"))
	switch {
	case target == nil:
		panic(refuse(http.StatusBadRequest, "Target "+c.param("ref")+" is invalid"))
	case find(project.list(".tags"), "name", name) != nil:
		panic(refuse(http.StatusBadRequest, "Tag "+name+" already exists"))
	}
	return project.add(".tags", object{
		"name":       name,
		"message":    message,
		"target":     target.sha,
		"commit":     target.fields,
		"created_at": c.timestamp(),
		"protected":  live(func() any { return c.protects(".protected_tags", name) }),
		"release": live(
			func() any { return find(project.list(".releases"), "tag_name", name).only("tag_name description") },
		),
	})
}
