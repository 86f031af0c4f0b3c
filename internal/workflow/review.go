package workflow

import (
	"context"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// reviewContext gathers what a reviewer needs. Threads get room first, then the names of the files, then their patches.
func reviewContext(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var (
		mr, approvals        part
		threads              []gjson.Result
		threadsErr, filesErr error
	)
	args, files := mergeRequestOf(c), newChanges(c)
	steps := []func(){func() {
		mr = do(ctx, c, "merge_request.get", args)
		if c.Args.Has("since_sha") && mr.err == nil {
			filesErr = files.since(ctx, c, mr.Get("sha").Str)
		}
	}}
	if !c.Args.Has("since_sha") {
		steps = append(steps, func() { filesErr = walk(ctx, c, "mr_review.changes_get", args, files.add) })
	}
	// Whoever narrows the files or goes on to further ones has seen the rest.
	whole := !c.Args.Has("paths") && !files.goesOn
	if whole {
		steps = append(steps, approvals.from(ctx, c, "merge_request.approval_config", args))
	}
	if !files.goesOn {
		steps = append(steps, func() {
			threadsErr = walk(ctx, c, "mr_review.discussion_list", args, func(thread gjson.Result) {
				if isUnresolved(thread) && files.wants(thread.Get("notes.0.position.new_path").Str) {
					threads = append(threads, gjson.Parse(strings.Clone(thread.Raw)))
				}
			})
		})
	}
	if together(steps...); mr.err != nil {
		return nil, mr.err
	}
	c.Gap("the approvals", approvals.err)
	c.Gap("all threads", threadsErr)
	c.Gap("all changed files", filesErr)
	if count := mr.Get("changes_count").Str; strings.HasSuffix(count, "+") {
		c.Notice(
			"Incomplete: %s files changed, and GitLab leaves out those past its limit. Only a git checkout shows them.",
			count,
		)
	}

	if !files.goesOn {
		c.Notice("A patch line starts with its number in the new file, or in the old one if it was removed (-).")
	}
	answer, description := objectOf(mr.Result), ""
	if whole {
		if description = excerpt(
			mr.Get("description").Str,
			c.Budget()/4,
		); cost(
			mr.Get("description").Str,
		) > c.Budget()/4 {
			c.Notice("The description is cut: merge_request.get has all of it.")
		}
	}
	answer["description"], answer["blockers"], answer["approvals"] = description, causes(
		mr.Result,
	), raw(
		approvals.Result,
	)
	if threadsErr == nil && !files.goesOn {
		answer["unresolved_count"] = len(threads)
	}
	room := c.Budget()*15/16 - 1500 - cost(description)
	shown, spent := fitThreads(c, threads, room*3/4)
	answer["unresolved_threads"] = shown
	files.fit(c, answer, room-spent)
	return engine.ReplyOf(answer), nil
}

func isUnresolved(thread gjson.Result) bool {
	for _, note := range thread.Get("notes").ForEach {
		if note.Get("resolvable").Bool() && !note.Get("resolved").Bool() {
			return true
		}
	}
	return false
}

// fitThreads shortens the longest comments until the threads fit, and only then leaves threads out.
func fitThreads(c *engine.Call, threads []gjson.Result, room int) (shown []object, spent int) {
	limit := room / 2
	for ; ; limit /= 2 {
		shown, spent = nil, 0
		cut := false
		for _, thread := range threads {
			position := thread.Get("notes.0.position")
			size, notes := 100+len(position.Get("new_path").Str), []object{}
			for _, note := range thread.Get("notes").ForEach {
				if body := note.Get("body").Str; !note.Get("system").Bool() {
					short := excerpt(body, limit)
					notes = append(notes, object{"author": note.Get("author.username").Str, "body": short})
					size, cut = size+50+cost(short), cut || cost(body) > limit
				}
			}
			if spent+size > room {
				break
			}
			shown, spent = append(
				shown,
				object{"id": thread.Get("id").Str, "position": raw(position), "notes": notes},
			), spent+size
		}
		if len(shown) < len(threads) && limit > 200 {
			continue
		}
		if cut {
			c.Notice("Long comments are cut: mr_review.discussion_get has a thread in full.")
		}
		if len(shown) < len(threads) {
			c.Notice(
				"%d more unresolved threads are left out: narrow by paths, or use mr_review.discussion_list.",
				len(threads)-len(shown),
			)
		}
		return shown, spent
	}
}
