package demo

import (
	"net/http"
	"slices"
	"strings"
)

func (g *GitLab) noteRoutes() {
	for _, on := range []string{inIssue, inMR, inProject + "/snippets/{snippet}"} {
		g.list(on+"/notes", func(c *call) []object { return newestFirst(notesOf(c.owner)) })
		g.handle("POST "+on+"/notes", func(c *call) any {
			c.require("body")
			return c.addNote(c.newThread(true), c.param("body"), nil)
		})
		g.handle("GET "+on+"/discussions", func(c *call) any { return c.cut(c.owner.list(".discussions")) })
		g.handle("POST "+on+"/discussions", func(c *call) any {
			c.require("body")
			position := c.params.obj("position")
			if problem := c.checkPosition(position); problem != "" {
				panic(refuse(http.StatusBadRequest, "400 Bad request - Note {"+problem+"}"))
			}
			thread := c.newThread(false)
			c.addNote(thread, c.param("body"), position)
			return thread
		})
		g.handle("GET "+on+"/discussions/{thread}", func(c *call) any { return c.thread() })
		g.handle("PUT "+on+"/discussions/{thread}", func(c *call) any {
			c.require("resolved")
			return c.resolve(c.thread(), c.params.is("resolved"))
		})
		g.handle("POST "+on+"/discussions/{thread}/notes", func(c *call) any {
			c.require("body")
			return c.reply(c.thread(), c.param("body"))
		})
		for _, route := range []string{on + "/notes/{note}", on + "/discussions/{thread}/notes/{note}"} {
			g.handle("GET "+route, func(c *call) any { return c.note() })
			g.handle("PUT "+route, updateNote)
			g.handle("DELETE "+route, func(c *call) any {
				thread := c.note().obj(".thread")
				if thread.remove("notes", "id", c.path("note")); len(thread.list("notes")) == 0 {
					c.owner.remove(".discussions", "id", thread.str("id"))
				}
				return nil
			})
		}
	}
}

func notesOf(noteables ...object) []object { return gather(gather(noteables, ".discussions"), "notes") }

func (c *call) note() object { return must(notesOf(c.owner), "id", c.path("note"), "Note") }

func (c *call) thread() object {
	return must(c.owner.list(".discussions"), "id", c.path("thread"), "Discussion")
}

func (c *call) newThread(individual bool) object {
	return c.owner.add(
		".discussions",
		object{"id": hash("thread", c.nextID("Discussion")), "individual_note": individual},
	)
}

func (c *call) addNote(thread object, body string, position object) object {
	note := object{
		".thread":       thread,
		"id":            c.nextID("Note"),
		"type":          nil,
		"body":          body,
		"author":        c.actor,
		"created_at":    c.timestamp(),
		"updated_at":    c.timestamp(),
		"system":        false,
		"internal":      c.params.is("internal"),
		"resolvable":    false,
		"project_id":    c.project["id"],
		"noteable_id":   c.owner["id"],
		"noteable_iid":  c.owner["iid"],
		"noteable_type": c.owner[".type"], //nolint:misspell // GitLab's spelling.
	}
	if !thread.is("individual_note") {
		note.set(
			object{
				"type":        "DiscussionNote",
				"resolvable":  true,
				"resolved":    false,
				"resolved_by": nil,
				"resolved_at": nil,
			},
		)
	}
	if position != nil {
		note.set(
			object{
				"type":     "DiffNote",
				"position": object{"old_line": nil, "new_line": nil, "line_range": nil}.set(position),
			},
		)
	}
	c.owner["updated_at"] = c.timestamp()
	c.event("commented on", object{"id": note["id"], ".type": "Note", "title": c.owner["title"]})["note"] = note
	for _, user := range c.root.list(".users") {
		if strings.Contains(body, "@"+user.str("username")) {
			c.todo(user, "mentioned", c.owner)["body"] = body
		}
	}
	return thread.add("notes", note)
}

func (c *call) reply(thread object, body string) object {
	thread["individual_note"] = false
	return c.addNote(thread, body, first(thread.list("notes")).obj("position"))
}

func (c *call) resolve(thread object, resolved bool) object {
	if thread.is("individual_note") {
		panic(refuse(http.StatusBadRequest, "400 Bad request"))
	}
	for _, note := range thread.list("notes") {
		note.set(object{"resolved": resolved, "resolved_by": nil, "resolved_at": nil})
		if resolved {
			note.set(object{"resolved_by": c.actor, "resolved_at": c.timestamp()})
		}
	}
	return thread
}

func updateNote(c *call) any {
	note := c.note()
	if c.params.has("resolved") {
		c.resolve(note.obj(".thread"), c.params.is("resolved"))
		return note
	}
	c.require("body")
	return note.set(object{"body": c.param("body"), "updated_at": c.timestamp()})
}

// checkPosition returns GitLab's complaint about an inline comment's position, or "".
// An added line has only new_line, a removed one only old_line, and an unchanged one both.
func (c *call) checkPosition(position object) string {
	if position == nil {
		return ""
	}
	if slices.Contains(
		each([]string{"base_sha", "start_sha", "head_sha", "position_type", "old_path", "new_path"}, position.str),
		"",
	) {
		return `:position=>["is incomplete"]`
	}
	version := find(c.owner.list(".versions"), "head_commit_sha", position.str("head_sha"))
	if version.str("base_commit_sha") == position.str("base_sha") {
		file := find(version.list(".diffs"), "new_path", position.str("new_path"))
		lines, _ := file[".lines"].([]diffLine)
		if file.str("old_path") == position.str("old_path") && (position.str("position_type") != "text" ||
			slices.ContainsFunc(lines, func(l diffLine) bool { return l.old == position.num("old_line") && l.new == position.num("new_line") })) {
			return ""
		}
	}
	return `:line_code=>["can't be blank", "must be a valid line code"]`
}

func (g *GitLab) draftRoutes() {
	g.collect(collection{
		noun:     "Draft Note",
		required: "note",
		fields:   `{"note":"", "position":null, "resolve_discussion":false, "commit_id":null}`,
		created: func(c *call, draft object) {
			draft.set(
				object{
					"author_id":        c.actor["id"],
					"merge_request_id": c.owner["id"],
					"discussion_id":    c.params["in_reply_to_discussion_id"],
				},
			)
		},
	}, inMR+"/draft_notes")
	g.handle("PUT "+inMR+"/draft_notes/{key}/publish", func(c *call) any {
		c.publish(must(c.owner.list(".draft_notes"), "id", c.path("key"), "Draft Note"))
		return nil
	})
	g.handle("POST "+inMR+"/draft_notes/bulk_publish", func(c *call) any {
		for _, draft := range c.owner.list(".draft_notes") {
			c.publish(draft)
		}
		return nil
	})
}

// publish turns a draft into a note. As in GitLab, one with a bad position is lost without a word.
func (c *call) publish(draft object) {
	c.owner.remove(".draft_notes", "id", draft.str("id"))
	position := draft.obj("position")
	if thread := find(c.owner.list(".discussions"), "id", draft.str("discussion_id")); thread != nil {
		c.reply(thread, draft.str("note"))
		c.resolve(thread, draft.is("resolve_discussion"))
	} else if c.checkPosition(position) == "" {
		c.addNote(c.newThread(position == nil), draft.str("note"), position)
	}
}
