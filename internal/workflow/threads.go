package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/patch"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

const (
	linesAbove        = 3 // of the code that comes with a thread
	linesBelow        = 2
	maxCodeBytes      = 1000
	maxFilesForCode   = 40
	threadsPerPage    = 100
	threadIDLength    = 40
	minThreadPrefix   = 2
	threadPagesAtOnce = 8
	fewUnresolved     = 3 // on a page
)

func isUnresolved(thread gjson.Result) bool {
	for _, note := range thread.Get("notes").ForEach {
		if note.Get("resolvable").Bool() && !note.Get("resolved").Bool() {
			return true
		}
	}
	return false
}

// isOutdated reports whether a push has changed the thread's line. GitLab moves every other thread along to the
// new head (app/services/discussions/update_diff_position_service.rb), but not one on a single commit.
func isOutdated(thread, mr gjson.Result) bool {
	head := mr.Get("diff_refs.head_sha").Str
	own := thread.Get("notes.0.position.head_sha").Str
	if thread.Get("notes.0.commit_id").Str == "" && own != "" && head != "" && own != head {
		return true
	}
	return slices.ContainsFunc(thread.Get("notes").Array(), func(note gjson.Result) bool {
		return note.Get("system").Bool() && strings.HasPrefix(note.Get("body").Str, "changed this ")
	})
}

// A threadPlace is where a thread sits in a diff. It is empty for a general one.
type threadPlace struct {
	patch.Numbers
	path   string
	side   patch.Side
	number int    // on that side; 0 for a whole file
	file   fileAt // that the number counts in
}

func placeOf(thread gjson.Result) threadPlace {
	position := thread.Get("notes.0.position")
	place := threadPlace{
		Numbers: patch.Numbers{Old: int(position.Get("old_line").Int()), New: int(position.Get("new_line").Int())},
		path:    position.Get("new_path").Str,
	}
	if place.New > 0 {
		place.side = patch.New
		place.number = place.New
		place.file = fileAt{place.path, position.Get("head_sha").Str}
		return place
	}
	place.side = patch.Old
	place.number = place.Old
	place.file = fileAt{position.Get("old_path").Str, position.Get("base_sha").Str}
	return place
}

func (p threadPlace) inPatch(file patch.File) string {
	return beginning(file.Around(p.side, p.number, linesAbove, linesBelow), maxCodeBytes)
}

func (p threadPlace) inText(text string) string {
	var code strings.Builder
	number := 0
	for line := range strings.Lines(text) {
		number++
		if number > p.number+linesBelow {
			break
		}
		if number >= p.number-linesAbove {
			fmt.Fprintf(&code, "%d %s\n", number, strings.TrimRight(line, "\r\n"))
		}
	}
	return beginning(strings.ToValidUTF8(code.String(), "?"), maxCodeBytes)
}

// currentThreadsByPath returns the unresolved threads whose lines count in the merge request's present diff.
func currentThreadsByPath(threads []gjson.Result, mr gjson.Result) map[string][]gjson.Result {
	byPath := map[string][]gjson.Result{}
	for _, thread := range threads {
		position := thread.Get("notes.0.position")
		current := position.Get("head_sha").Str == mr.Get("sha").Str &&
			position.Get("base_sha").Str == mr.Get("diff_refs.base_sha").Str
		if current && isUnresolved(thread) {
			path := position.Get("new_path").Str
			byPath[path] = append(byPath[path], thread)
		}
	}
	return byPath
}

// codeAround returns the lines around each thread, by its id, as they were in the commit that it is about.
// It reads the files only for the threads whose code is not known.
func codeAround(
	ctx context.Context, c *engine.Call, threads []gjson.Result, known map[string]string,
) map[string]string {
	reads := map[fileAt]*engine.Task[string]{}
	for _, thread := range threads {
		place := placeOf(thread)
		needed := place.number > 0 && place.file.ref != "" && known[thread.Get("id").Str] == ""
		switch {
		case !needed || reads[place.file] != nil:
		case len(reads) == maxFilesForCode:
			c.Notice("Only the threads of the first %d files come with their code.", maxFilesForCode)
		default:
			reads[place.file] = engine.Start(func() (string, error) { return place.file.text(ctx, c) })
		}
	}
	code := map[string]string{}
	var failure error
	for _, thread := range threads {
		id := thread.Get("id").Str
		place := placeOf(thread)
		switch {
		case known[id] != "":
			code[id] = known[id]
		case place.number > 0 && reads[place.file] != nil:
			text, err := reads[place.file].Wait()
			failure = cmp.Or(failure, err)
			code[id] = place.inText(text)
		}
	}
	c.Gap("the code around every thread", failure)
	return code
}

// unresolvedThreads filters here, as GitLab cannot. It goes on from a place in the list of all threads,
// which stays the same while they are being resolved.
func unresolvedThreads(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Bool("unresolved") {
		if c.Args.Has("cursor") {
			return nil, errors.New("cursor needs unresolved=true")
		}
		return c.Send(ctx)
	}
	scan, err := newThreadScan(c)
	if err != nil {
		return nil, err
	}
	if err := scan.run(ctx, c); err != nil {
		return nil, err
	}
	if c.Args.Has("merge_request_iid") && !c.IsStep() && slices.ContainsFunc(scan.open, isOnDiff) {
		addCode(ctx, c, scan.open)
	}
	reply := engine.ReplyOf(jsonobj.List(scan.open))
	switch {
	case scan.cursor != "":
		reply.Paging = &render.Paging{Next: jsonobj.Object{}.With("cursor", scan.cursor)}
	case c.Args.Int("page") <= 1 && !c.Args.Has("cursor") && !c.IsTarget():
		c.Notice("Unresolved: %d of all %d threads.", len(scan.open), scan.seen)
	}
	return reply, nil
}

func isOnDiff(thread gjson.Result) bool { return placeOf(thread).path != "" }

// addCode changes a merge request's threads in place.
func addCode(ctx context.Context, c *engine.Call, threads []gjson.Result) {
	readMR := startGet(ctx, c, "merge_request.get", mergeRequestOf(c))
	code := codeAround(ctx, c, threads, nil)
	mr, err := readMR.Wait()
	c.Gap("which threads are outdated", err)
	for i, thread := range threads {
		more := jsonobj.Of(thread).With("outdated", isOutdated(thread, mr))
		lines := code[thread.Get("id").Str]
		if lines != "" {
			more.Set("code", lines)
		}
		threads[i] = more.Parsed()
	}
}

// A threadScan collects unresolved threads until the result is full.
type threadScan struct {
	firstPage int
	after     string // the last thread of that page that an earlier call looked at
	room      int
	seen      int
	open      []gjson.Result
	place     string // "page:thread" of the last thread that is done with
	cursor    string // the place from which the next call goes on; empty at the end of the list
}

func newThreadScan(c *engine.Call) (*threadScan, error) {
	scan := &threadScan{firstPage: max(c.Args.Int("page"), 1), room: c.Budget() - reviewOverhead}
	if !c.Args.Has("cursor") {
		return scan, nil
	}
	page, after, _ := strings.Cut(c.Args.String("cursor"), ":")
	number, err := strconv.Atoi(page)
	if err != nil || number < 1 {
		return nil, errors.New("cursor is not one that a result gave; leave it out to start again")
	}
	scan.firstPage = number
	scan.after = after
	return scan, nil
}

func (s *threadScan) run(ctx context.Context, c *engine.Call) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	args := c.Args.Pick(c.Action.Routes[0].Placeholders()...).With("per_page", threadsPerPage)
	reads := map[int]*engine.Task[*engine.Reply]{}
	start := func(page int) {
		if reads[page] == nil {
			reads[page] = engine.Start(func() (*engine.Reply, error) {
				return c.Do(ctx, c.Action.ID, args.With("page", page))
			})
		}
	}
	for page := s.firstPage; ; page++ {
		start(page)
		reply, err := reads[page].Wait()
		if err != nil {
			return err
		}
		delete(reads, page)
		threads := reply.JSON.Array()
		if err := s.take(page, threads); err != nil {
			return err
		}
		if s.cursor != "" || reply.Paging == nil || reply.Paging.Next == nil {
			return nil
		}
		// Reading ahead pays only while few threads are unresolved.
		few := len(slices.DeleteFunc(threads, isUnresolved)) >= threadsPerPage-fewUnresolved
		last := reply.Paging.TotalPages
		if last != nil && few {
			for ahead := page + 1; ahead <= min(*last, page+threadPagesAtOnce); ahead++ {
				start(ahead)
			}
		}
	}
}

func (s *threadScan) take(page int, threads []gjson.Result) error {
	first := 0
	if page == s.firstPage && s.after != "" {
		first = 1 + slices.IndexFunc(threads, func(thread gjson.Result) bool { return thread.Get("id").Str == s.after })
		if first == 0 {
			return errors.New("threads were deleted since that cursor; leave it out to start again")
		}
	}
	for i := first; i < len(threads); i++ {
		if !threads[i].Get("notes.0.system").Bool() {
			s.seen++
		}
		if isUnresolved(threads[i]) {
			s.room -= sizeOfThread(threads[i])
			if s.room < 0 && len(s.open) > 0 {
				s.cursor = s.place
				return nil
			}
			s.open = append(s.open, threads[i])
		}
		s.place = fmt.Sprintf("%d:%s", page, threads[i].Get("id").Str)
	}
	return nil
}

// sizeOfThread estimates, on the high side, what a thread takes in a result.
func sizeOfThread(thread gjson.Result) int {
	const threadOverhead, noteOverhead, usualCode = 100, 190, 500
	place := placeOf(thread)
	size := threadOverhead
	if place.number > 0 {
		size += usualCode
	}
	for _, note := range thread.Get("notes").ForEach {
		size += noteOverhead + len(place.path) + cost(note.Get("body").Str)
	}
	return size
}

// findThread lets discussion_id be the start of an id, the id of a comment in the thread, or a #note_ link.
func findThread(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	name := strings.ToLower(strings.TrimSpace(c.Args.String("discussion_id")))
	if len(name) != threadIDLength || strings.Contains(name, "note_") {
		list, args := threadListOf(c)
		threads, err := engine.Once(c, list+string(args.JSON()), func() ([]gjson.Result, error) {
			return readList(ctx, c, list, args)
		})
		if gitlab.StatusOf(err) == http.StatusNotFound { // the row's own request says best what is missing
			return c.Send(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("discussion_id %s is no whole id, and the threads could not be read: %w",
				spelling.Quote(name), err)
		}
		id, err := threadNamed(threads, name, list)
		if err != nil {
			return nil, err
		}
		name = id
	}
	c.Args.Set("discussion_id", name)
	return c.Send(ctx)
}

// threadListOf returns the action that lists the threads of the call's object, and its arguments.
func threadListOf(c *engine.Call) (string, jsonobj.Object) {
	prefix, _, _ := strings.Cut(c.Action.ID, "discussion_")
	list := catalog.Get(prefix + "discussion_list")
	return list.ID, c.Args.Pick(list.Routes[0].Placeholders()...)
}

// threadNamed returns the id of the one thread that a name fits. list is the action that shows them.
func threadNamed(threads []gjson.Result, name, list string) (string, error) {
	_, noteID, isLink := strings.Cut(name, "note_")
	if !isLink {
		noteID = strings.TrimPrefix(name, "#")
	}
	var matches []string
	for _, thread := range threads {
		id := thread.Get("id").Str
		if id == name {
			return id, nil
		}
		startsID := len(name) >= minThreadPrefix && strings.HasPrefix(id, name)
		if startsID || slices.Contains(textsAt(thread, "notes.#.id"), noteID) {
			matches = append(matches, id)
		}
	}
	switch len(matches) {
	case 0:
		return "", fmt.Errorf("discussion_id %s is neither the start of a thread's id nor a comment's id here; "+
			"%s shows both", spelling.Quote(name), list)
	case 1:
		return matches[0], nil
	}
	return "", fmt.Errorf("discussion_id %s fits several threads: %s", spelling.Quote(name), someNames(matches))
}

// resolveAfterReply resolves a thread once the reply is in it.
func resolveAfterReply(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if refused(err) || !c.Args.Bool("resolve") {
		return reply, err
	}
	_, args := threadListOf(c)
	args.Set("discussion_id", c.Args.Get("discussion_id"))
	thread, resolveErr := c.Get(ctx, c.Action.Domain+".discussion_resolve", args)
	if err != nil { // both writes are only planned
		return reply, err
	}
	if resolveErr == nil && isUnresolved(thread) {
		resolveErr = errors.New("GitLab left it open")
	}
	if resolveErr != nil {
		return nil, fmt.Errorf("the reply was posted as note %s, so do not send it again, but the thread was not "+
			"resolved: %w", reply.JSON.Get("id"), resolveErr)
	}
	reply.JSON = jsonobj.Of(reply.JSON).With("resolved", true).Parsed()
	return reply, nil
}
