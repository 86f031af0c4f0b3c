package demo

import (
	"net/http"
	"slices"
	"strings"
)

// firstSystemNoteID keeps the ids of GitLab's own notes apart from those of people's.
const firstSystemNoteID = 9000

func (g *GitLab) noteRoutes() {
	for _, on := range []string{inIssue, inMR, inProject + "/snippets/{snippet}"} {
		g.list(on+"/notes", listNotes)
		g.handle("POST "+on+"/notes", createNote)
		g.handle("GET "+on+"/discussions", func(c *call) any { return c.cut(c.owner.list(".discussions")) })
		g.handle("POST "+on+"/discussions", createThread)
		g.handle("GET "+on+"/discussions/{thread}", func(c *call) any { return c.thread() })
		g.handle("PUT "+on+"/discussions/{thread}", func(c *call) any {
			c.require("resolved")
			return c.resolve(c.thread(), c.params.is("resolved"))
		})
		g.handle("GET "+on+"/discussions/{thread}/notes", func(c *call) any { return c.thread().list("notes") })
		g.handle("POST "+on+"/discussions/{thread}/notes", func(c *call) any {
			c.require("body")
			return c.reply(c.thread(), c.param("body"))
		})
		for _, route := range []string{on + "/notes/{note}", on + "/discussions/{thread}/notes/{note}"} {
			g.handle("GET "+route, func(c *call) any { return c.note() })
			g.handle("PUT "+route, updateNote)
			g.handle("DELETE "+route, deleteNote)
		}
	}
}

func notesOf(owners ...object) []object { return gather(gather(owners, ".discussions"), "notes") }

func (c *call) note() object { return must(notesOf(c.owner), "id", c.path("note"), "Note") }

func (c *call) thread() object {
	return must(c.owner.list(".discussions"), "id", c.path("thread"), "Discussion")
}

func listNotes(c *call) []object {
	notes := newestFirst(notesOf(c.owner))
	switch c.param("activity_filter") {
	case "only_comments":
		return having(notes, "system", "false")
	case "only_activity":
		return having(notes, "system", "true")
	}
	return notes
}

func createNote(c *call) any {
	c.require("body")
	// The one quick action that the sample runs (lib/gitlab/quick_actions/merge_request_actions.rb).
	if c.param("body") == "/request_changes" && c.since("16.6") && c.requestChanges(c.owner) {
		c.status = http.StatusAccepted
		return object{"commands_changes": object{}, "summary": []string{"Changes requested."}}
	}
	return c.addNote(c.newThread(true), c.param("body"), nil)
}

func createThread(c *call) any {
	c.require("body")
	position := c.params.obj("position")
	c.checkLineRange(position, "18.0")
	problem := c.checkPosition(position)
	if problem != "" {
		panic(refuse(http.StatusBadRequest, "400 Bad request - Note {"+problem+"}"))
	}
	thread := c.newThread(false)
	note := c.addNote(thread, c.param("body"), position)
	if c.params.has("commit_id") {
		note["commit_id"] = c.params["commit_id"]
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

func deleteNote(c *call) any {
	thread := c.note().obj(".thread")
	thread.remove("notes", "id", c.path("note"))
	if len(thread.list("notes")) == 0 {
		c.owner.remove(".discussions", "id", thread.str("id"))
	}
	return nil
}

func (c *call) newThread(individual bool) object {
	thread := object{"id": hash("thread", c.nextID("Discussion")), "individual_note": individual}
	return c.owner.add(".discussions", thread)
}

func (c *call) newNote(owner, thread object, id int, body string) object {
	return thread.add("notes", object{
		".thread":       thread,
		"id":            id,
		"type":          nil,
		"body":          body,
		"author":        c.actor,
		"created_at":    c.timestamp(),
		"updated_at":    c.timestamp(),
		"system":        false,
		"internal":      false,
		"resolvable":    false,
		"project_id":    owner["project_id"],
		"noteable_id":   owner["id"],    //nolint:misspell // GitLab's spelling.
		"noteable_iid":  owner["iid"],   //nolint:misspell // GitLab's spelling.
		"noteable_type": owner[".type"], //nolint:misspell // GitLab's spelling.
	})
}

// systemNote records what the caller did, in the words of app/services/system_notes/.
func (c *call) systemNote(owner object, body string) {
	thread := object{"id": hash("activity", c.nextID("Activity")), "individual_note": true}
	c.addSystemNote(owner, owner.add(".discussions", thread), body)
}

func (c *call) addSystemNote(owner, thread object, body string) object {
	return c.newNote(owner, thread, firstSystemNoteID+c.nextID("System Note"), body).set(object{"system": true})
}

func (c *call) addNote(thread object, body string, position object) object {
	note := c.newNote(c.owner, thread, c.nextID("Note"), body)
	note["internal"] = c.params.is("internal")
	if !thread.is("individual_note") {
		makeResolvable(note)
	}
	if position != nil {
		unset := object{"old_line": nil, "new_line": nil, "line_range": nil}
		note.set(object{"type": "DiffNote", "position": unset.set(position)})
		c.addSuggestions(note)
	}
	c.owner["updated_at"] = c.timestamp()
	c.event("commented on", object{"id": note["id"], ".type": "Note", "title": c.owner["title"]})["note"] = note
	for _, user := range c.root.list(".users") {
		if strings.Contains(body, "@"+user.str("username")) {
			c.todo(user, "mentioned", c.owner)["body"] = body
		}
	}
	return note
}

func makeResolvable(note object) {
	note.set(object{"type": "DiscussionNote", "resolvable": true})
	note.set(object{"resolved": false, "resolved_by": nil, "resolved_at": nil})
}

// reply turns a single comment into a thread. In a resolved thread it is resolved too (notes/build_service.rb).
func (c *call) reply(thread object, body string) object {
	opening := first(thread.list("notes"))
	if opening.is("system") {
		panic(refuse(http.StatusBadRequest, "400 Bad request - Replies to system notes are not allowed."))
	}
	if thread.is("individual_note") {
		thread["individual_note"] = false
		makeResolvable(opening)
	}
	note := c.addNote(thread, body, opening.obj("position"))
	if opening.is("resolved") {
		note.set(object{"resolved": true, "resolved_by": c.actor, "resolved_at": c.timestamp()})
	}
	return note
}

func (c *call) resolve(thread object, resolved bool) object {
	if thread.is("individual_note") {
		panic(refuse(http.StatusBadRequest, "400 Bad request"))
	}
	for _, note := range having(thread.list("notes"), "resolvable", "true") {
		note.set(object{"resolved": resolved, "resolved_by": nil, "resolved_at": nil})
		if resolved {
			note.set(object{"resolved_by": c.actor, "resolved_at": c.timestamp()})
		}
	}
	return thread
}

// checkLineRange refuses line numbers inside line_range before the release that mended their type
// (gitlab-org/gitlab#520794 for threads, #571619 for drafts).
func (c *call) checkLineRange(position object, mended string) {
	for _, name := range []string{"start", "end"} {
		end := position.obj("line_range").obj(name)
		if !c.since(mended) && (end.get("old_line") != nil || end.get("new_line") != nil) {
			panic(refuse(http.StatusBadRequest, object{"position": []string{"must be a valid json schema"}}))
		}
	}
}

// checkPosition returns GitLab's complaint about an inline comment's position, or "".
// An added line has only new_line, a removed one only old_line, and an unchanged one both.
// It may lie outside the hunks (lib/gitlab/diff/lines_unfolder.rb).
func (c *call) checkPosition(position object) string {
	if position == nil {
		return ""
	}
	needed := []string{"base_sha", "start_sha", "head_sha", "position_type", "old_path", "new_path"}
	if slices.Contains(each(needed, position.str), "") {
		return `:position=>["is incomplete"]`
	}
	version := find(c.owner.list(".versions"), "head_commit_sha", position.str("head_sha"))
	file := find(version.list(".diffs"), "new_path", position.str("new_path"))
	lines, _ := file[".lines"].([]diffLine)
	onLine := slices.ContainsFunc(lines, func(line diffLine) bool {
		return line.old == position.num("old_line") && line.new == position.num("new_line")
	})
	onFile := version.str("base_commit_sha") == position.str("base_sha") &&
		file.str("old_path") == position.str("old_path")
	if onFile && (onLine || position.str("position_type") != "text") {
		return ""
	}
	return `:line_code=>["can't be blank", "must be a valid line code"]`
}

// draftRoutes follows lib/api/draft_notes.rb.
func (g *GitLab) draftRoutes() {
	g.collect(collection{
		noun:     "Draft Note",
		required: "note",
		lacks:    "created_at updated_at",
		fields:   `{"note":"", "position":null, "resolve_discussion":false, "commit_id":null}`,
		created: func(c *call, draft object) {
			draft.set(object{
				"author_id":        c.actor["id"],
				"merge_request_id": c.owner["id"],
				"discussion_id":    c.params["in_reply_to_discussion_id"],
			})
		},
		saved: func(c *call, draft object) {
			if c.param("note") == "" {
				panic(refuse(http.StatusBadRequest, "400 Bad request - Missing params to modify"))
			}
			c.checkLineRange(c.params.obj("position"), "18.6")
			draft["position"] = c.params["position"] // an update without it erases it
			if draft["position"] == nil {
				draft["position"] = object{"position_type": "text", "head_sha": nil, "new_path": nil, "new_line": nil}
			}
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
		if c.since("19.2") && c.param("note") != "" {
			c.addNote(c.newThread(true), c.param("note"), nil)
		}
		if c.since("19.2") && c.param("reviewer_state") == "requested_changes" {
			c.requestChanges(c.owner)
		}
		return nil
	})
}

// publish turns a draft into a note. As in GitLab, one with a bad position is lost without a word.
func (c *call) publish(draft object) {
	c.owner.remove(".draft_notes", "id", draft.str("id"))
	position := draft.obj("position")
	if position.str("head_sha") == "" {
		position = nil
	}
	thread := find(c.owner.list(".discussions"), "id", draft.str("discussion_id"))
	switch {
	case thread != nil:
		c.reply(thread, draft.str("note"))
		c.resolve(thread, draft.is("resolve_discussion"))
	case c.checkPosition(position) == "":
		c.addNote(c.newThread(position == nil), draft.str("note"), position)
	}
}
