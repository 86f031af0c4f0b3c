package demo

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// settingRoutes serves the plain tables of a project or group.
func (g *GitLab) settingRoutes() {
	g.collect(collection{
		noun:     "Variable",
		keys:     "key",
		unique:   "key",
		required: "key value",
		fields:   `{"key":"", "value":"", "variable_type":"env_var", "protected":false, "masked":false, "raw":false, "environment_scope":"*", "description":null}`,
	}, inProject+"/variables", inGroup+"/variables")
	g.collect(collection{
		noun:     "Hook",
		required: "url",
		fields:   `{"url":"", "name":null, "push_events":true, "merge_requests_events":false, "issues_events":false, "pipeline_events":false, "enable_ssl_verification":true}`,
	}, inProject+"/hooks")
	g.collect(
		collection{
			noun:     "Deploy Key",
			required: "title key",
			fields:   `{"title":"", "key":"", "can_push":false, "expires_at":null}`,
		},
		inProject+"/deploy_keys",
	)
	g.collect(
		collection{
			noun:     "Badge",
			required: "link_url image_url",
			fields:   `{"name":null, "link_url":"", "image_url":""}`,
		},
		inProject+"/badges",
		inGroup+"/badges",
	)
	g.collect(
		collection{
			noun:     "Board",
			required: "name",
			fields:   `{"name":"", "hide_backlog_list":false, "hide_closed_list":false, "lists":[]}`,
		},
		inProject+"/boards",
		inGroup+"/boards",
	)
	g.collect(collection{
		noun: "Feature Flag", keys: "name", unique: "name", required: "name",
		fields: `{"name":"", "description":null, "active":true, "version":"new_version_flag", "strategies":[]}`,
	}, inProject+"/feature_flags")
	g.collect(collection{
		noun:     "Pipeline Schedule",
		required: "description ref cron",
		fields:   `{"description":"", "ref":"", "cron":"", "cron_timezone":"UTC", "active":true}`,
		created:  func(c *call, schedule object) { schedule["owner"] = c.actor },
	}, inProject+"/pipeline_schedules")
	g.collect(protection("Protected Branch", "push", "merge"), inProject+"/protected_branches")
	g.collect(protection("Protected Tag", "create"), inProject+"/protected_tags")
	g.collect(collection{
		noun:     "Environment",
		unique:   "name",
		required: "name",
		fields:   `{"name":"", "description":null, "external_url":null, "tier":"other"}`,
		created: func(c *call, environment object) {
			environment.set(object{"slug": slug(c.param("name")), "state": "available", "last_deployment": nil})
		},
	}, inProject+"/environments")
	g.collect(collection{
		noun: "Deployment", required: "environment sha ref status", fields: `{"ref":"", "sha":"", "status":""}`,
		created: func(c *call, deployment object) {
			environment := must(c.project.list(".environments"), "name", c.param("environment"), "Environment")
			deployment.set(
				object{
					"iid":         c.nextIID("deployments"),
					"user":        c.actor,
					"deployable":  nil,
					"environment": environment.only("id name slug external_url"),
				},
			)
			environment["last_deployment"] = deployment.only("id iid ref sha status created_at user")
		},
	}, inProject+"/deployments")
}

func protection(noun string, rights ...string) collection {
	return collection{
		noun: noun, keys: "name", unique: "name", required: "name", fields: `{"name":"", "allow_force_push":false}`,
		created: func(c *call, rule object) {
			roles := map[int]string{0: "No one", 30: "Developers + Maintainers", 40: "Maintainers"}
			for _, right := range rights {
				level, _ := strconv.Atoi(cmp.Or(c.param(right+"_access_level"), "40"))
				rule[right+"_access_levels"] = []object{
					{"access_level": level, "access_level_description": roles[level]},
				}
			}
		},
	}
}

// documentRoutes serves wiki pages, snippets and uploads.
func (g *GitLab) documentRoutes() {
	g.collect(collection{
		noun:     "Wiki Page",
		keys:     "slug",
		unique:   "slug",
		required: "title content",
		fields:   `{"title":"", "content":"", "format":"markdown", "encoding":"UTF-8"}`,
		created:  func(_ *call, page object) { page["slug"] = live(func() any { return slug(page.str("title")) }) },
		listed: func(c *call) []object {
			if c.params.is("with_content") {
				return c.project.list(".wikis")
			}
			return each(c.project.list(".wikis"), func(page object) object { return page.only("title slug format") })
		},
	}, inProject+"/wikis")

	for _, route := range []string{"/snippets", inProject + "/snippets"} {
		g.collect(collection{
			noun:        "Snippet",
			required:    "title",
			newestFirst: true,
			fields:      `{"title":"", "description":null, "visibility":"private", "file_name":""}`,
			created: func(c *call, snippet object) {
				link := c.link("snippets", snippet["id"])
				snippet.set(
					object{"author": c.actor, "project_id": c.project["id"], "web_url": link, "raw_url": link + "/raw"},
				)
			},
			saved: func(c *call, snippet object) {
				file := first(c.params.list("files"))
				snippet["file_name"] = cmp.Or(file.str("file_path"), snippet.str("file_name"))
				snippet[".content"] = cmp.Or(file.str("content"), c.param("content"), snippet.str(".content"))
				snippet["files"] = []object{{"path": snippet["file_name"], "raw_url": snippet["raw_url"]}}
			},
		}, route)
		g.handle(
			"GET "+route+"/{snippet}/raw",
			func(c *call) any { return download{"text/plain", c.owner.str(".content")} },
		)
	}

	g.handle("POST "+inProject+"/uploads", func(c *call) any {
		c.request.Body = io.NopCloser(bytes.NewReader(c.body))
		file, header, err := c.request.FormFile("file")
		if err != nil {
			panic(invalid("file is missing"))
		}
		defer file.Close()
		content, _ := io.ReadAll(file) // from memory
		return c.upload(header.Filename, string(content))
	})
	g.list(inProject+"/uploads", func(c *call) []object { return reversed(c.project.list(".uploads")) })
	for _, route := range []string{"/uploads/{key}", "/uploads/{key}/{filename}"} {
		g.handle("GET "+inProject+route, func(c *call) any {
			return download{
				"application/octet-stream",
				must(c.project.list(".uploads"), "id .secret", c.path("key"), "Upload").str(".content"),
			}
		})
	}
}

func (c *call) upload(name, content string) object {
	id := c.nextID("Upload")
	secret := hash("upload", id)[:32]
	c.project.add(".uploads", object{
		"id":          id,
		"size":        len(content),
		"filename":    name,
		"created_at":  c.timestamp(),
		"uploaded_by": c.actor.only("id name username"),
		".secret":     secret,
		".content":    content,
	})
	link := "/uploads/" + secret + "/" + name
	markdown := "[" + name + "](" + link + ")"
	if strings.HasPrefix(http.DetectContentType([]byte(content)), "image/") {
		markdown = "!" + markdown
	}
	return object{
		"id":        id,
		"alt":       name,
		"url":       link,
		"full_path": "/-/project/" + c.project.str("id") + link,
		"markdown":  markdown,
	}
}
