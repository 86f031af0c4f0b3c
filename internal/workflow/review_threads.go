package workflow

import (
	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

type reviewedThread struct {
	ID       string         `json:"id"`
	Path     string         `json:"path"`
	Line     int            `json:"line,omitempty"`
	OldLine  int            `json:"old_line,omitempty"`
	Outdated bool           `json:"outdated"`
	Code     string         `json:"code,omitempty"`
	Notes    []reviewedNote `json:"notes"`
}

type reviewedNote struct {
	Author string `json:"author"`
	Body   string `json:"body"`
}

// fitThreads shortens the longest comments until the threads fit, then drops their code, and only then threads.
func fitThreads(
	c *engine.Call, threads []gjson.Result, code map[string]string, mr gjson.Result, room int,
) ([]reviewedThread, int) {
	const shortestComment = 200
	limit := room / 2
	shown, spent, cut := layOutThreads(threads, code, mr, room, limit)
	for len(shown) < len(threads) && limit > shortestComment {
		limit /= 2
		shown, spent, cut = layOutThreads(threads, code, mr, room, limit)
	}
	if len(shown) < len(threads) && len(code) > 0 {
		c.Notice("The code around the threads is left out: mr_review.discussion_list with unresolved=true has it.")
		return fitThreads(c, threads, nil, mr, room)
	}
	if cut {
		c.Notice("Long comments are cut: mr_review.discussion_get has a thread in full.")
	}
	if len(shown) < len(threads) {
		c.Notice("%d more unresolved threads are left out: narrow by paths, or use mr_review.discussion_list.",
			len(threads)-len(shown))
	}
	return shown, spent
}

// layOutThreads returns the first threads that fit when each comment is cut to limit.
func layOutThreads(
	threads []gjson.Result, code map[string]string, mr gjson.Result, room, limit int,
) (shown []reviewedThread, spent int, cut bool) {
	const threadOverhead, noteOverhead = 130, 50
	for _, thread := range threads {
		place := placeOf(thread)
		id := thread.Get("id").Str
		next := reviewedThread{
			ID:       id,
			Path:     place.path,
			Line:     place.New,
			OldLine:  place.Old,
			Outdated: isOutdated(thread, mr),
			Code:     code[id],
		}
		size := threadOverhead + len(next.Path) + cost(next.Code)
		for _, note := range thread.Get("notes").ForEach {
			if note.Get("system").Bool() {
				continue
			}
			body := note.Get("body").Str
			short := excerpt(body, limit)
			next.Notes = append(next.Notes, reviewedNote{note.Get("author.username").Str, short})
			size += noteOverhead + cost(short)
			cut = cut || cost(body) > limit
		}
		if spent+size > room {
			break
		}
		shown = append(shown, next)
		spent += size
	}
	return shown, spent, cut
}
