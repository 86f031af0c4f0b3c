package demo

import (
	"bytes"
	"net/http"
	"path"
	"slices"
	"strings"
)

// rest answers for a GraphQL field with the REST route that has the same data or effect.
func (c *call) rest(method, route string, params object) object {
	body := appendObject(nil, params)
	request, err := http.NewRequestWithContext(c.request.Context(), method, URL+"/api/v4"+route, bytes.NewReader(body))
	if err != nil {
		panic(queryError(err.Error()))
	}
	request.Header.Set("Content-Type", "application/json")
	answer := c.answer(request, body)
	if answer.status >= http.StatusBadRequest {
		panic(queryError(answer.out.String()))
	}
	if answer.out.Len() == 0 {
		return object{}
	}
	return parse(`{"body":` + answer.out.String() + "}")
}

// graphQLTime gives a REST time as GraphQL does, in whole seconds.
func graphQLTime(moment string) any {
	if seconds, _, ok := strings.Cut(moment, "."); ok {
		return seconds + "Z"
	}
	return orNull(moment)
}

// allows reports whether an argument that lists values is absent, or lists this one.
func allows(args object, argument, value string) bool {
	return args[argument] == nil || slices.Contains(args.strs(argument), value)
}

// between reports whether a time is within the bounds that are given. All are in UTC, so they compare as text.
func between(moment, after, before string) bool {
	return moment >= after && (before == "" || moment <= before)
}

func (c *call) currentUserNode(object) any {
	if c.actor == nil {
		return nil
	}
	contributed := func(args object) any {
		route := "/users/" + c.actor.str("id") + "/contributed_projects"
		listed := c.rest(http.MethodGet, route, object{"per_page": maxPageSize}).list("body")
		return connection(listed, args, func(project object) object {
			return c.projectNode(find(c.root.list(".projects"), "id", project.str("id")))
		})
	}
	return c.actor.only("name username").set(object{"contributedProjects": resolver(contributed)})
}

func (c *call) namespaceNode(args object) any {
	name := args.str("fullPath")
	if find(c.visible(c.root.list(".groups")), "full_path", name) == nil && c.user(name) == nil {
		return nil
	}
	return object{"fullPath": name, "projects": c.projectsIn(name)}
}

func (c *call) projectsIn(namespace string) resolver {
	return func(args object) any {
		chosen := where(c.visible(c.root.list(".projects")), func(project object) bool {
			parent := path.Dir(project.str("path_with_namespace"))
			return parent == namespace || args.is("includeSubgroups") && strings.HasPrefix(parent, namespace+"/")
		})
		return connection(chosen, args, c.projectNode)
	}
}

func (c *call) projectNode(project object) object {
	if project == nil {
		return nil
	}
	in := c.newCall()
	in.project = project
	in.owner = project
	in.request = c.request
	return object{
		"fullPath":      project["path_with_namespace"],
		"starCount":     project.get("star_count"),
		"statistics":    resolver(func(object) any { return object{"commitCount": len(in.commitsOf(""))} }),
		"repository":    object{"commits": resolver(in.commitConnection), "blobs": resolver(in.blobConnection)},
		"branchRules":   resolver(in.branchRuleConnection),
		"issues":        resolver(in.issueConnection),
		"mergeRequests": resolver(in.mergeRequestConnection),
		"pipelines":     resolver(in.pipelineConnection),
		"jobs":          jobConnection(project),
	}
}

func (c *call) commitsOf(ref string) []object {
	c.params = object{"ref_name": ref}
	return listCommits(c)
}

func (c *call) commitConnection(args object) any {
	return connection(c.commitsOf(args.str("ref")), args, func(shown object) object {
		diffs := func(object) any {
			route := "/projects/" + c.project.str("id") + "/repository/commits/" + shown.str("id") + "/diff"
			listed := c.rest(http.MethodGet, route, object{"per_page": maxPageSize}).list("body")
			return each(listed, func(diff object) object { return object{"newPath": diff["new_path"]} })
		}
		return object{"sha": shown.str("id"), "authorName": shown.str("author_name"), "diffs": resolver(diffs)}
	})
}

func (c *call) blobConnection(args object) any {
	files := c.lookup(args.str("ref")).tree()
	nodes := []object{}
	for _, name := range args.strs("paths") {
		if content, ok := files[name]; ok {
			nodes = append(nodes, object{"path": name, "rawTextBlob": content})
		}
	}
	return object{"nodes": nodes}
}

// branchRuleConnection lists the protected branches. It leaves out GitLab's rule "All branches", which protects none.
func (c *call) branchRuleConnection(args object) any {
	return connection(c.project.list(".protected_branches"), args, func(rule object) object {
		return object{"name": rule["name"], "branchProtection": object{"allowForcePush": rule.is("allow_force_push")}}
	})
}

func (c *call) issueConnection(args object) any {
	chosen := where(c.visible(c.project.list(".issues")), func(issue object) bool {
		lacksLabel := func(label string) bool { return !slices.Contains(issue.strs("labels"), label) }
		return allows(args, "state", issue.str("state")) && !slices.ContainsFunc(args.strs("labelName"), lacksLabel)
	})
	return connection(reversed(chosen), args, func(issue object) object { return object{"iid": issue.str("iid")} })
}

func (c *call) mergeRequestConnection(args object) any {
	chosen := where(c.project.list(".merge_requests"), func(mr object) bool {
		return allows(args, "iids", mr.str("iid")) && allows(args, "state", mr.str("state")) &&
			mr.str("merged_at") >= args.str("mergedAfter")
	})
	return connection(reversed(chosen), args, mergeRequestNode)
}

func pipelineGlobalID(pipeline object) string {
	return "gid://gitlab/Ci::Pipeline/" + pipeline.str("id")
}

func (c *call) pipelineConnection(args object) any {
	chosen := where(c.project.list(".pipelines"), func(pipeline object) bool {
		return pipeline.str("source") != "parent_pipeline" && // as in the REST list
			allows(args, "ids", pipeline.str("id")) &&
			allows(args, "ref", pipeline.str("ref")) &&
			allows(args, "status", strings.ToUpper(pipeline.str("status"))) &&
			between(pipeline.str("updated_at"), args.str("updatedAfter"), args.str("updatedBefore"))
	})
	return connection(reversed(chosen), args, func(pipeline object) object {
		return object{"id": pipelineGlobalID(pipeline), "jobs": jobConnection(pipeline)}
	})
}

// jobConnection lists the jobs of a project or a pipeline, with those that were retried.
func jobConnection(owner object) resolver {
	return func(args object) any {
		chosen := where(owner.list(".jobs"), func(job object) bool {
			return allows(args, "statuses", strings.ToUpper(job.str("status")))
		})
		return connection(reversed(chosen), args, func(job object) object {
			return object{
				"name":      job["name"],
				"createdAt": graphQLTime(job.str("created_at")),
				"duration":  job.num("duration"),
				"retried":   job.is(".retried"),
			}
		})
	}
}
