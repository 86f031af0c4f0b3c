package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// A textEdit changes part of a description or a wiki page.
type textEdit struct {
	OldText string  `json:"old_text"`
	NewText *string `json:"new_text"` // empty text deletes OldText
	Append  string  `json:"append"`
}

func (e textEdit) given() bool { return e.OldText != "" || e.Append != "" }

// textEditOf refuses an edit that cannot be meant. whole is the parameter that replaces all of the text.
func textEditOf(c *engine.Call, whole string) (textEdit, error) {
	var e textEdit
	err := c.Decode(&e)
	switch {
	case e.OldText != "" && e.NewText == nil:
		return e, errors.New(`old_text needs new_text; "" deletes it`)
	case e.OldText == "" && e.NewText != nil && *e.NewText != "":
		return e, errors.New("new_text needs old_text, the text that it replaces")
	case e.given() && c.Args.Has(whole):
		return e, fmt.Errorf("give %s, or old_text and append, but not both", whole)
	}
	return e, err
}

func (e textEdit) apply(text string) (string, error) {
	if e.OldText != "" {
		replaced, err := replaceText(text, e.OldText, *e.NewText, false)
		if err != nil {
			return "", fmt.Errorf("nothing was changed: %w", err)
		}
		text = replaced
	}
	if e.Append == "" {
		return text, nil
	}
	text = strings.TrimRight(text, "\r\n")
	addition := strings.TrimLeft(e.Append, "\r\n")
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	switch {
	case text == "":
		return addition, nil
	case blockMarkOf(lastLine) != "" && blockMarkOf(lastLine) == blockMarkOf(addition):
		return text + "\n" + addition, nil
	}
	return text + "\n\n" + addition, nil
}

// blockMarkOf tells the lines of a list or table, which a blank line would break.
func blockMarkOf(line string) string {
	for _, mark := range []string{"- ", "* ", "|"} {
		if strings.HasPrefix(strings.TrimLeft(line, " "), mark) {
			return mark
		}
	}
	return ""
}

// editDescription turns a change to part of a description into the whole that GitLab takes.
func editDescription(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	edit, err := textEditOf(c, "description")
	if err != nil {
		return nil, err
	}
	if !edit.given() {
		return c.Send(ctx)
	}
	current, err := c.Edited(ctx)
	if err != nil {
		return nil, err
	}
	description, err := edit.apply(current.Get("description").Str)
	if err != nil {
		return nil, err
	}
	c.Args.Set("description", description)
	return c.Send(ctx)
}

// markDraft sets a merge request's title, by which alone GitLab knows a draft.
func markDraft(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	title := c.Args.String("title")
	draft := c.Args.Bool("draft")
	keepsState := title != "" && !c.Args.Has("draft")
	keepsTitle := title == "" && c.Args.Has("draft")
	if keepsState && (!c.Args.Has("merge_request_iid") || withoutDraftMark(title) != title) {
		return c.Send(ctx)
	}
	if keepsState || keepsTitle {
		current, err := c.Edited(ctx)
		if err != nil {
			return nil, err
		}
		old := current.Get("title").Str
		title = cmp.Or(title, old)
		// Taking only the mark off the title is how GitLab's users say that it is ready.
		if keepsState && withoutDraftMark(old) != old && withoutDraftMark(old) != title {
			c.Notice("It is still a draft; draft=false marks it ready.")
			draft = true
		}
	}
	switch {
	case title == "":
	case draft:
		c.Args.Set("title", "Draft: "+withoutDraftMark(title))
	default:
		c.Args.Set("title", withoutDraftMark(title))
	}
	return c.Send(ctx)
}

func withoutDraftMark(title string) string {
	for _, mark := range []string{"draft:", "[draft]", "(draft)"} {
		if len(title) >= len(mark) && strings.EqualFold(title[:len(mark)], mark) {
			return withoutDraftMark(strings.TrimSpace(title[len(mark):]))
		}
	}
	return title
}

// editPeople turns add_ and remove_ of assignees and reviewers into the whole lists that GitLab takes.
func editPeople(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	read := sync.OnceValues(func() (gjson.Result, error) { return c.Edited(ctx) })
	for _, role := range []string{"assignee", "reviewer"} {
		add := c.Args.Strings("add_" + role + "s")
		remove := c.Args.Strings("remove_" + role + "s")
		if len(add)+len(remove) == 0 {
			continue
		}
		if c.Args.Has(role+"_ids") || c.Args.Has(role+"_id") {
			return nil, fmt.Errorf("give %s_ids, or add_%[1]ss and remove_%[1]ss, but not both", role)
		}
		current, err := read()
		if err != nil {
			return nil, err
		}
		ids := []json.Number{}
		for _, id := range slices.Concat(textsAt(current, role+"s.#.id"), add) {
			if !slices.Contains(remove, id) && !slices.Contains(ids, json.Number(id)) {
				ids = append(ids, json.Number(id))
			}
		}
		c.Args.Set(role+"_ids", ids)
	}
	return c.Send(ctx)
}

// withComments adds what people wrote to an issue or merge request, oldest first.
func withComments(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Bool("comments") {
		return c.Send(ctx)
	}
	list := "issue.note_list"
	if c.Args.Has("merge_request_iid") {
		list = "mr_review.note_list"
	}
	readNotes := startList(ctx, c, list, c.Args.Pick(c.Action.Routes[0].Placeholders()...).With("sort", "asc"))
	reply, err := c.Send(ctx)
	notes, notesErr := readNotes.Wait()
	if err != nil {
		return nil, err
	}
	c.Gap("all comments", notesErr)
	comments := slices.DeleteFunc(notes, func(note gjson.Result) bool { return note.Get("system").Bool() })
	reply.JSON = parsed(jsonobj.Of(reply.JSON).With("comments", jsonobj.List(comments)))
	return reply, nil
}

// editWikiPage changes part of a page, and keeps what GitLab would otherwise reset: it moves a page with a plain title
// to the top folder, and takes an absent format for Markdown (lib/api/wikis.rb).
func editWikiPage(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	in, err := textEditOf(c, "content")
	if err != nil {
		return nil, err
	}
	page, err := c.Edited(ctx)
	if err != nil {
		return nil, err
	}
	if in.given() {
		content, err := in.apply(page.Get("content").Str)
		if err != nil {
			return nil, err
		}
		c.Args.Set("content", content)
	}
	if format := page.Get("format").Str; !c.Args.Has("format") && format != "" && format != "markdown" {
		c.Args.Set("format", format)
	}
	folder, _ := path.Split(cmp.Or(page.Get("slug").Str, c.Args.String("slug")))
	title := cmp.Or(c.Args.String("title"), page.Get("title").Str)
	if folder != "" && title != "" && !strings.Contains(title, "/") {
		c.Args.Set("title", folder+title)
	}
	return c.Send(ctx)
}
