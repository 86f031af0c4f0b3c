package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/patch"
)

// A comment is a remark on a file or on some of its lines.
type comment struct {
	path, body string
	start, end int
	side       patch.Side
	suggestion gjson.Result // empty text suggests deleting the lines
}

func commentOf(c *engine.Call, get func(name string) gjson.Result, body string) comment {
	m := comment{
		path: cleanPath(
			get("path").Str,
		),
		body:       get(body).Str,
		start:      int(get("start_line").Int()),
		end:        int(get("line").Int()),
		side:       patch.Side(get("side").Str),
		suggestion: get("suggestion"),
	}
	// Some clients fill every field, and must not propose deleting code by that.
	if m.suggestion.Exists() && m.suggestion.Str == "" && (m.body != "" || m.path == "") {
		c.Notice("An empty suggestion was ignored. To suggest deleting lines, send it in a comment without a body.")
		m.suggestion = gjson.Result{}
	}
	return m
}

func (m comment) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s:%d", m.path, m.end), ":0")
}

// text returns the body with the suggestion, in a fence that the suggestion cannot close.
func (m comment) text() string {
	if !m.suggestion.Exists() {
		return m.body
	}
	code, fence := m.suggestion.Str, "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	if code != "" && !strings.HasSuffix(code, "\n") {
		code += "\n"
	}
	return strings.TrimLeft(
		fmt.Sprintf("%s\n\n%ssuggestion:-%d+0\n%s%[2]s", m.body, fence, m.end-cmp.Or(m.start, m.end), code),
		"\n",
	)
}

type position struct {
	patch.Position
	Base  string `json:"base_sha"`
	Start string `json:"start_sha"`
	Head  string `json:"head_sha"`
}

// A diff is a merge request with those of its files that comments name.
type diff struct {
	mr    part
	files []change
	paths []string // of every file
}

// readDiff refuses a merge request that has moved on from the sha that the caller reviewed.
func readDiff(ctx context.Context, c *engine.Call, comments ...comment) (*diff, error) {
	var d diff
	var err error
	together(d.mr.from(ctx, c, "merge_request.get", mergeRequestOf(c)), func() {
		if len(comments) > 0 {
			err = walk(ctx, c, "mr_review.changes_get", mergeRequestOf(c), func(entry gjson.Result) {
				f := changeOf(entry)
				if d.paths = append(
					d.paths,
					f.NewPath,
				); slices.ContainsFunc(
					comments,
					func(m comment) bool { return m.path == f.NewPath || m.path == f.OldPath },
				) {
					d.files = append(d.files, f)
				}
			})
		}
	})
	if err := cmp.Or(d.mr.err, err); err != nil {
		return nil, err
	}
	if head, reviewed := d.mr.Get("sha").Str, c.Args.String("sha"); !strings.HasPrefix(head, reviewed) {
		return nil, fmt.Errorf("nothing was posted: %w", stale(reviewed, head))
	}
	return &d, nil
}

func (d *diff) place(m comment) (position, error) {
	refs := d.mr.Get("diff_refs")
	p := position{Base: refs.Get("base_sha").Str, Start: refs.Get("start_sha").Str, Head: refs.Get("head_sha").Str}
	i := slices.IndexFunc(d.files, func(f change) bool { return f.NewPath == m.path })
	if i < 0 {
		i = slices.IndexFunc(d.files, func(f change) bool { return f.OldPath == m.path })
	}
	switch {
	case p.Head == "" || p.Head != d.mr.Get("sha").Str:
		return p, errors.New("GitLab is still preparing the diff; try again shortly")
	case i < 0:
		return p, fmt.Errorf(
			"%s is not among the changed files: %s",
			m.path,
			beginning(strings.Join(d.paths, ", "), 600),
		)
	case d.files[i].withheld && m.end > 0:
		return p, fmt.Errorf(
			"GitLab withholds the diff of %s as too large; leave out line to comment on the whole file",
			m.path,
		)
	}
	side := cmp.Or(m.side, patch.New)
	if m.side == "" && d.files[i].status == "deleted" {
		side = patch.Old
	}
	if m.suggestion.Exists() && (side == patch.Old || m.end == 0) {
		return p, errors.New("a suggestion replaces lines of the new file, so it needs a line on the new side")
	}
	var err error
	p.Position, err = d.files[i].Position(side, m.start, m.end)
	return p, err
}

// placeComment works out the position of a new thread or a draft from its path and line.
func placeComment(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	body := "body"
	if c.Action.Params().Find(body) == nil {
		body = "note"
	}
	m := commentOf(c, c.Args.Get, body)
	switch {
	case m.path == "" && (m.start != 0 || m.end != 0 || m.suggestion.Exists()):
		return nil, errors.New("line, start_line and suggestion need path")
	case m.path != "" && c.Args.Has("position"):
		return nil, errors.New("give path and line, or position, but not both")
	case m.path == "":
		if given := c.Args.Get("position"); body == "note" && given.Get("position_type").Str == "text" {
			if err := checkDraft(ctx, c, given); err != nil {
				return nil, err
			}
		}
		return c.Send(ctx)
	}
	d, err := readDiff(ctx, c, m)
	if err != nil {
		return nil, err
	}
	if text := m.text(); text != "" {
		c.Args.Set(body, text)
	}
	p, err := d.place(m)
	if err != nil {
		return nil, err
	}
	c.Args.Set("position", p)
	return c.Send(ctx)
}

// checkDraft checks a position on the current diff, since GitLab takes any in a draft and loses the draft on publishing.
func checkDraft(ctx context.Context, c *engine.Call, given gjson.Result) error {
	numbers := patch.Numbers{Old: int(given.Get("old_line").Int()), New: int(given.Get("new_line").Int())}
	m := comment{path: cmp.Or(given.Get("new_path").Str, given.Get("old_path").Str), end: numbers.New, side: patch.New}
	if numbers.New == 0 {
		m.end, m.side = numbers.Old, patch.Old
	}
	d, err := readDiff(ctx, c, m)
	if err != nil || d.mr.Get("sha").Str != given.Get("head_sha").Str {
		return err
	}
	p, err := d.place(m)
	if err == nil && p.Numbers != numbers {
		err = fmt.Errorf(
			"that line has old_line %d and new_line %d, where 0 means none; or give path and line in place of position",
			p.Old,
			p.New,
		)
	}
	return err
}
