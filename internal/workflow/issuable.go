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
	spell := lineEndsOf(text)
	text = strings.TrimRight(text, "\r\n")
	addition := strings.TrimLeft(e.Append, "\r\n")
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	switch {
	case text == "":
		return addition, nil
	case blockMarkOf(lastLine) != "" && blockMarkOf(lastLine) == blockMarkOf(addition):
		return text + spell("\n"+addition), nil
	}
	return text + spell("\n\n"+addition), nil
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

// An objectReader returns the object that an update is about to change. It sends one request at most.
type objectReader = func() (gjson.Result, error)

// editIssuable turns changes to part of an issue or merge request into the whole values that GitLab takes.
func editIssuable(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	edit, err := textEditOf(c, "description")
	if err != nil {
		return nil, err
	}
	return c.Rewrite(ctx, func(read objectReader) error {
		if err := edit.set(c, "description", read); err != nil {
			return err
		}
		if err := editPeople(c, read); err != nil {
			return err
		}
		if !c.Args.Has("merge_request_iid") {
			return nil
		}
		return editDraftMark(c, read)
	})
}

// set gives the parameter the object's field of that name, with the edit applied.
func (e textEdit) set(c *engine.Call, name string, read objectReader) error {
	if !e.given() {
		return nil
	}
	current, err := read()
	if err != nil {
		return err
	}
	text, err := e.apply(current.Get(name).Str)
	if err != nil {
		return err
	}
	c.Args.Set(name, text)
	return nil
}

// markDraft gives a new merge request the title by which alone GitLab knows a draft.
func markDraft(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if c.Args.Has("draft") {
		setTitle(c, c.Args.String("title"), c.Args.Bool("draft"))
	}
	return c.Send(ctx)
}

// editDraftMark keeps the title under a new state, and the state under a new title.
func editDraftMark(c *engine.Call, read objectReader) error {
	title := c.Args.String("title")
	draft := c.Args.Bool("draft")
	keepsState := title != "" && !c.Args.Has("draft")
	keepsTitle := title == "" && c.Args.Has("draft")
	if keepsState && withoutDraftMark(title) != title {
		return nil
	}
	if keepsState || keepsTitle {
		current, err := read()
		if err != nil {
			return err
		}
		old := current.Get("title").Str
		title = cmp.Or(title, old)
		// Taking only the mark off the title is how GitLab's users say that it is ready.
		if keepsState && withoutDraftMark(old) != old && withoutDraftMark(old) != title {
			c.Notice("It is still a draft; draft=false marks it ready.")
			draft = true
		}
	}
	setTitle(c, title, draft)
	return nil
}

func setTitle(c *engine.Call, title string, draft bool) {
	switch {
	case title == "":
	case draft:
		c.Args.Set("title", "Draft: "+withoutDraftMark(title))
	default:
		c.Args.Set("title", withoutDraftMark(title))
	}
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
func editPeople(c *engine.Call, read objectReader) error {
	for _, role := range []string{"assignee", "reviewer"} {
		add := c.Args.Strings("add_" + role + "s")
		remove := c.Args.Strings("remove_" + role + "s")
		if len(add)+len(remove) == 0 {
			continue
		}
		if c.Args.Has(role+"_ids") || c.Args.Has(role+"_id") {
			return fmt.Errorf("give %s_ids, or add_%[1]ss and remove_%[1]ss, but not both", role)
		}
		if slices.ContainsFunc(add, func(id string) bool { return slices.Contains(remove, id) }) {
			return fmt.Errorf("add_%ss and remove_%[1]ss name the same person", role)
		}
		current, err := read()
		if err != nil {
			return err
		}
		ids := []json.Number{}
		for _, id := range slices.Concat(textsAt(current, role+"s.#.id"), add) {
			if !slices.Contains(remove, id) && !slices.Contains(ids, json.Number(id)) {
				ids = append(ids, json.Number(id))
			}
		}
		c.Args.Set(role+"_ids", ids)
	}
	return nil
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
	reply.JSON = jsonobj.Of(reply.JSON).With("comments", jsonobj.List(comments)).Parsed()
	return reply, nil
}

// editWikiPage changes part of a page, and keeps what GitLab would otherwise reset: it moves a page with a plain title
// to the top folder, and takes an absent format for Markdown (lib/api/wikis.rb).
func editWikiPage(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	edit, err := textEditOf(c, "content")
	if err != nil {
		return nil, err
	}
	return c.Rewrite(ctx, func(read objectReader) error {
		page, err := read()
		if err != nil {
			return err
		}
		format := page.Get("format").Str
		if !c.Args.Has("format") && format != "" && format != "markdown" {
			c.Args.Set("format", format)
		}
		folder, _ := path.Split(cmp.Or(page.Get("slug").Str, c.Args.String("slug")))
		title := cmp.Or(c.Args.String("title"), page.Get("title").Str)
		if folder != "" && title != "" && !strings.Contains(title, "/") {
			c.Args.Set("title", folder+title)
		}
		return edit.set(c, "content", read)
	})
}
