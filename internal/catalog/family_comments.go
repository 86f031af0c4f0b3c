package catalog

import "slices"

// These families hang off anything that people can comment on. Each takes the
// start of its rows' names, the path of the object, and what to call it.

var (
	noteView = &View{
		Name: "note",
		Row: `id author created_at system:flag internal=internal|confidential:flag resolved
			path=position.new_path|position.old_path line=position.new_line old_line=position.old_line
			suggestion_ids=suggestions.id body:prose`,
		Detail: "updated_at resolved_by commit_id position",
	}
	// A comment that holds only quick actions is answered with their summary.
	noteReceiptView = &View{
		Name: "note",
		Row:  "id author created_at internal:flag resolved path=position.new_path line=position.new_line summary",
	}

	discussionView = &View{
		Name:   "discussion",
		Row:    "id outdated:flag code:code notes:note",
		Nested: map[string]*View{"note": noteView},
	}
	discussionReceiptView = &View{
		Name:   "discussion",
		Row:    "id notes:note",
		Nested: map[string]*View{"note": noteReceiptView},
	}

	awardView = &View{Name: "award_emoji", Plural: "award_emoji", Row: "id name user created_at:day"}

	resourceEventView = &View{
		Name: "event",
		Row: `id action state label=label.name milestone=milestone.title
			iteration=iteration.title|iteration.start_date weight user created_at`,
		Detail: "source_commit source_merge_request_id",
	}
)

// rowNamed returns a family's row, for a domain to say more about it.
func rowNamed(family rows, name string) *Action {
	for _, a := range family {
		if a.Name == name {
			return a
		}
	}
	panic("the family has no row named " + name)
}

func noteFamily(prefix, base, noun string) rows {
	notes := Route(base + "/notes")
	note := notes + "/:note_id"
	return rows{
		read(prefix+"list", "GET "+notes, "List the comments on "+noun).
			shows(noteView).
			paramSince("19.0", "activity_filter=only_comments", filteredBy("not system")).
			paramSince("19.0", "activity_filter=only_activity", filteredBy("system")).
			common("sort activity_filter").
			newestFirst("created_at").
			words("history said latest saying people"),
		read(prefix+"get", "GET "+note, "Get one comment on "+noun).shows(noteView),
		write(prefix+"create", "POST "+notes, "Comment on "+noun).
			shows(noteReceiptView).
			without("confidential").
			common("internal").
			accepts("body=note,comment,text,message internal=confidential").
			words("post tell ask say reply ping internal message add-comment"),
		write(prefix+"update", "PUT "+note, "Edit a comment on "+noun).
			shows(noteReceiptView).
			without("confidential").
			requires("body").
			words("fix correct reword typo wording"),
		destroy(prefix+"delete", "DELETE "+note, "Delete a comment on "+noun),
	}
}

func discussionFamily(prefix, base, noun string) rows {
	threads := Route(base + "/discussions")
	thread := threads + "/:discussion_id"
	note := thread + "/notes/:note_id"
	return rows{
		read(prefix+"list", "GET "+threads, "List the threads on "+noun+" with their comments").
			shows(discussionView).
			via("unresolved_threads").
			local("unresolved:bool cursor").
			common("unresolved").
			words("unresolved open feedback outstanding reviewer review-comment"),
		read(prefix+"get", "GET "+thread, "Get one thread on "+noun).
			shows(discussionView).
			via("find_thread").
			words("conversation"),
		write(prefix+"create", "POST "+threads, "Start a thread on "+noun).
			shows(discussionReceiptView).
			words("conversation"),
		write(prefix+"add_note", "POST "+thread+"/notes", "Reply in a thread on "+noun).
			shows(noteReceiptView).
			via("find_thread").
			words("answer respond comment explain question"),
		read(prefix+"list_notes", "GET "+thread+"/notes", "List the replies in one thread on "+noun).
			shows(noteView).
			is(List).
			via("find_thread"),
		read(prefix+"get_note", "GET "+note, "Get one reply in a thread on "+noun).
			shows(noteView).
			via("find_thread"),
		write(prefix+"update_note", "PUT "+note, "Edit a reply in a thread on "+noun).
			shows(noteReceiptView).
			via("find_thread").
			anyOf("body resolved").
			words("comment"),
		destroy(prefix+"delete_note", "DELETE "+note, "Delete a reply in a thread on "+noun).
			via("find_thread").
			words("comment"),
	}
}

func resolveThreadRow(base, noun string) *Action {
	thread := Route(base + "/discussions/:discussion_id")
	return write("discussion_resolve", "PUT "+thread, "Resolve or reopen a thread on "+noun).
		shows(discussionReceiptView).
		via("find_thread").
		defaults("resolved=true").
		common("resolved").
		aka("discussion_unresolve", "resolved=false").
		words("conversation unresolve done addressed mark")
}

// resolvingReply lets a reply resolve its thread, in a domain that has a resolveThreadRow.
func resolvingReply(reply *Action) *Action {
	return reply.via("resolve_after_reply").
		local("resolve:bool").
		accepts("resolve=resolved").
		common("resolve").
		hint("For several threads in one call, give each=[{discussion_id, body}, ...].").
		words(reply.Words + " answer-and-resolve reply-and-resolve")
}

// emojiFamily covers reactions to the object and, as <prefix>note_..., to its comments.
func emojiFamily(prefix, base, noun string) rows {
	return slices.Concat(emojiRows(prefix, base, noun),
		emojiRows(prefix+"note_", base+"/notes/:note_id", "a comment on "+noun))
}

func emojiRows(prefix, base, noun string) rows {
	awards := Route(base + "/award_emoji")
	return rows{
		read(prefix+"list", "GET "+awards, "List the reactions to "+noun).
			shows(awardView).
			words("award votes"),
		read(prefix+"get", "GET "+awards+"/:award_id", "Get one reaction to "+noun).shows(awardView),
		write(prefix+"create", "POST "+awards, "React with an emoji to "+noun).
			shows(awardView).
			via("emoji_name").
			accepts("name=emoji").
			hint("name is the emoji's name, such as thumbsup.").
			words("award like heart"),
		write(prefix+"delete", "DELETE "+awards+"/:award_id", "Take back a reaction to "+noun),
	}
}

// eventFamily covers the history of each kind, such as label or state, as <prefix><kind>_list and _get.
func eventFamily(prefix, base, noun string, kinds ...string) (family rows) {
	for _, kind := range kinds {
		events := Route("GET " + base + "/resource_" + kind + "_events")
		family = append(family,
			read(prefix+kind+"_list", events, "List the "+kind+" changes of "+noun).
				shows(resourceEventView).
				words("history timeline who when moved added removed closed reopened"),
			read(prefix+kind+"_get", events+"/:event_id", "Get one "+kind+" change of "+noun).
				shows(resourceEventView),
		)
	}
	return family
}
