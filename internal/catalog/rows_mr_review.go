package catalog

import "slices"

// diffsPerPage is the largest page of a merge request's diffs that GitLab serves before 17.11.
const diffsPerPage = 30

var (
	draftNoteView = &View{
		Name: "draft_note",
		Row: `id discussion_id resolve_discussion:flag path=position.new_path line=position.new_line
			old_line=position.old_line note:prose`,
		Detail: "commit_id position",
	}
	diffVersionView = &View{
		Name:   "version",
		Row:    "id head_commit_sha base_commit_sha start_commit_sha created_at state files=real_size",
		Detail: "commits:commit diffs:file",
		Nested: commitsAndDiffs,
	}
	suggestionView = &View{Name: "suggestion", Row: "id from_line to_line applied"}
)

func mrReviewRows() rows {
	return slices.Concat(mrReviewWorkflows(), diffRows(), draftRows(), reviewCommentRows())
}

func diffRows() rows {
	const mr = mergeRequestPath
	return rows{
		read("changes_get", "GET "+mr+"/diffs", "Read a merge request's diff, file by file").
			shows(diffView).
			is(Everyday).
			pageSize(diffsPerPage).
			via("arrange_diffs").
			via("withheld_diffs").
			paramSince("16.5", "unidiff").
			fieldSince("16.9", "generated_file").
			fieldSince("18.4", "collapsed too_large").
			aka("diffs").
			aka("diff").
			then("submit discussion_list").
			words("changed touch modified patch changed-file lines"),
		read("raw_diffs", "GET "+mr+"/raw_diffs", "Download a merge request's diff as one patch").
			is(Download).
			since("17.9").
			words("plain unified patch-file"),
		read("diff_versions_list", "GET "+mr+"/versions", "List the pushes to a merge request as diff versions").
			shows(diffVersionView).
			then("diff_version_get repository.compare").
			words("revisions force"),
		read("diff_version_get", "GET "+mr+"/versions/:version_id", "Get the commits and diff of one version").
			shows(diffVersionView).
			via("withheld_diffs").
			paramSince("16.5", "unidiff"),
	}
}

func draftRows() rows {
	const (
		drafts = mergeRequestPath + "/draft_notes"
		draft  = drafts + "/:draft_note_id"
	)
	return rows{
		read("draft_note_list", "GET "+drafts, "List my unpublished review comments").
			shows(draftNoteView).
			is(List).
			then("draft_note_publish_all").
			words("pending my-pending"),
		read("draft_note_get", "GET "+draft, "Get one of my unpublished review comments").
			shows(draftNoteView).
			words("pending"),
		destroy("draft_note_delete", "DELETE "+draft, "Discard an unpublished review comment").words("pending"),
		write("draft_note_publish", "PUT "+draft+"/publish", "Publish one draft review comment").words("pending"),
		write("draft_note_publish_all", "POST "+drafts+"/bulk_publish", "Publish all my draft review comments").
			via("publish_drafts").
			takes("note internal:bool reviewer_state:(requested_changes|reviewed)").
			paramSince("19.2", "note internal reviewer_state").
			hint("Older drafts go out too: draft_note_list shows them.").
			words("submit finish pending send"),
	}
}

func reviewCommentRows() rows {
	const mr = mergeRequestPath
	notes := noteFamily("note_", mr, "a merge request")
	rowNamed(notes, "note_list").is(Everyday).aka("comments").then("note_create discussion_list")
	rowNamed(notes, "note_create").is(Everyday).aka("comment")

	threads := discussionFamily("discussion_", mr, "a merge request")
	rowNamed(threads, "discussion_list").is(Everyday).then("discussion_reply")
	reply := resolvingReply(rowNamed(threads, "discussion_add_note")).is(Everyday).aka("discussion_add_note")
	reply.Name = "discussion_reply"
	rowNamed(threads, "discussion_update_note").Name = "discussion_note_update"
	rowNamed(threads, "discussion_delete_note").Name = "discussion_note_delete"
	// A thread here may sit on a line of the diff, so a workflow starts it.
	threads = slices.DeleteFunc(threads, func(a *Action) bool { return a.Name == "discussion_create" })

	return slices.Concat(notes, threads, rows{
		resolveThreadRow(mr, "a merge request").is(Everyday),
		write("suggestion_apply", "PUT /suggestions/:suggestion_id/apply", "Commit a change that a reviewer suggested").
			shows(suggestionView).
			common("commit_message").
			hint("discussion_list shows suggestion_ids.").
			words("accept"),
		write("suggestion_apply_batch", "PUT /suggestions/batch_apply", "Commit several suggested changes at once").
			shows(suggestionView).
			common("commit_message").
			accepts("ids=suggestion_ids").
			words("all multiple apply all-suggestion"),
	})
}
