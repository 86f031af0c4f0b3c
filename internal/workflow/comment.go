package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/patch"
)

const (
	// suggestionReach is how many lines above and below its comment a suggestion can replace.
	// GitLab quietly shortens a longer one (lib/gitlab/diff/suggestions_parser.rb), which breaks the file.
	suggestionReach = 100
	pathsNamedBytes = 600
)

// A comment is a remark on a file or on some of its lines.
type comment struct {
	commentTarget
	Body string `json:"body"`
}

// A commentTarget is what a comment is about, and what it proposes there.
type commentTarget struct {
	Path       string     `json:"path"`
	Start      int        `json:"start_line"`
	End        int        `json:"line"`
	Side       patch.Side `json:"side"`
	Suggestion *string    `json:"suggestion"` // empty text suggests deleting the lines
}

func (m *comment) tidy(c *engine.Call) {
	m.Path = cleanPath(m.Path)
	// Some clients fill every field, and must not propose deleting code by that.
	if m.Suggestion != nil && *m.Suggestion == "" && (m.Body != "" || m.Path == "") {
		c.Notice("An empty suggestion was ignored. To suggest deleting lines, send it in a comment without a body.")
		m.Suggestion = nil
	}
}

func (m comment) String() string {
	if m.End == 0 {
		return m.Path
	}
	return fmt.Sprintf("%s:%d", m.Path, m.End)
}

// anchor returns the line that the comment sits on: its last, unless a suggestion could not reach its first from there.
func (m comment) anchor() int {
	if m.Suggestion == nil || m.Start == 0 {
		return m.End
	}
	return min(m.End, m.Start+suggestionReach)
}

// text returns the body with the suggestion, in a fence that the suggestion cannot close.
func (m comment) text() string {
	if m.Suggestion == nil {
		return m.Body
	}
	code := *m.Suggestion
	if code != "" && !strings.HasSuffix(code, "\n") {
		code += "\n"
	}
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	above := m.anchor() - cmp.Or(m.Start, m.End)
	below := m.End - m.anchor()
	block := fmt.Sprintf("%ssuggestion:-%d+%d\n%s%s", fence, above, below, code, fence)
	return strings.TrimLeft(m.Body+"\n\n"+block, "\n")
}

// diffRefs are the commits of a diff, as a position names them.
type diffRefs struct {
	Base  string `json:"base_sha"`
	Start string `json:"start_sha"`
	Head  string `json:"head_sha"`
}

type commentPosition struct {
	patch.Position
	diffRefs
}

// A commentedDiff is a merge request with those of its files that comments name.
type commentedDiff struct {
	mr    gjson.Result
	refs  diffRefs // empty while GitLab is preparing the diff
	files []change
	paths []string // of every file
}

// readCommentedDiff reads the diff of the merge request, or of the one commit that commit_id names.
// It refuses a merge request that has moved on from the sha that the caller reviewed.
func readCommentedDiff(ctx context.Context, c *engine.Call, comments ...comment) (*commentedDiff, error) {
	readMR := startGet(ctx, c, "merge_request.get", mergeRequestOf(c))
	list, args := "mr_review.changes_get", mergeRequestOf(c)
	if c.Args.Has("commit_id") {
		list, args = "repository.commit_diff", c.Args.Pick("project_id").With("sha", c.Args.String("commit_id"))
	}
	var d commentedDiff
	filesErr := d.readFiles(ctx, c, list, args, comments)
	mr, err := readMR.Wait()
	if err = cmp.Or(err, filesErr); err != nil {
		return nil, err
	}
	d.mr = mr
	head := mr.Get("sha").Str
	reviewed := c.Args.String("sha")
	if !strings.HasPrefix(head, reviewed) {
		return nil, fmt.Errorf("nothing was posted: %w", stale(reviewed, head))
	}
	if c.Args.Has("commit_id") {
		commit, err := c.Get(ctx, "repository.commit_get", args)
		parent := commit.Get("parent_ids.0").Str
		d.refs = diffRefs{Base: parent, Start: parent, Head: commit.Get("id").Str}
		return &d, err
	}
	refs := mr.Get("diff_refs")
	if refs.Get("head_sha").Str == head {
		d.refs = diffRefs{Base: refs.Get("base_sha").Str, Start: refs.Get("start_sha").Str, Head: head}
	}
	return &d, nil
}

func (d *commentedDiff) readFiles(
	ctx context.Context, c *engine.Call, list string, args jsonobj.Object, comments []comment,
) error {
	if len(comments) == 0 {
		return nil
	}
	for entry, err := range c.Items(ctx, list, args) {
		if err != nil {
			return err
		}
		f := changeOf(entry)
		d.paths = append(d.paths, f.NewPath)
		mayMean := func(m comment) bool { return m.Path == f.NewPath || m.Path == f.OldPath || f.endsIn(m.Path) }
		if slices.ContainsFunc(comments, mayMean) {
			d.files = append(d.files, f)
		}
	}
	return nil
}

func (d *commentedDiff) file(path string) (change, error) {
	i := slices.IndexFunc(d.files, func(f change) bool { return f.NewPath == path })
	if i < 0 {
		i = slices.IndexFunc(d.files, func(f change) bool { return f.OldPath == path })
	}
	if i >= 0 {
		return d.files[i], nil
	}
	var found change
	var candidates []string
	for _, f := range d.files {
		if f.endsIn(path) {
			found = f
			candidates = append(candidates, f.NewPath)
		}
	}
	switch len(candidates) {
	case 0:
		changed := beginning(strings.Join(d.paths, ", "), pathsNamedBytes)
		return change{}, fmt.Errorf("%s is not among the changed files: %s", path, changed)
	case 1:
		return found, nil
	}
	several := beginning(strings.Join(candidates, ", "), pathsNamedBytes)
	return change{}, fmt.Errorf("%s fits several changed files; give one of: %s", path, several)
}

// endsIn reports whether a name, with or without folders before it, is the end of the file's path.
func (f change) endsIn(name string) bool { return strings.HasSuffix(f.NewPath, "/"+name) }

func (d *commentedDiff) place(ctx context.Context, c *engine.Call, m comment) (commentPosition, error) {
	position := commentPosition{diffRefs: d.refs}
	if d.refs.Head == "" {
		return position, errors.New("GitLab is still preparing the diff; try again shortly")
	}
	f, err := d.file(m.Path)
	if err != nil {
		return position, err
	}
	side := cmp.Or(m.Side, patch.New)
	if m.Side == "" && f.status == "deleted" {
		side = patch.Old
	}
	switch {
	case m.End == 0 && m.Start == 0 && !c.Profile(ctx).AtLeast("16.4"):
		return position, errors.New("a comment on a whole file takes GitLab 16.4; give a line")
	case f.withheld && m.End > 0:
		return position, fmt.Errorf("GitLab withholds the diff of %s as too large; leave out line to comment on "+
			"the whole file", m.Path)
	case m.Suggestion != nil && (side == patch.Old || m.End == 0):
		return position, errors.New("a suggestion replaces lines of the new file, so it needs a line on the new side")
	case m.End-m.anchor() > suggestionReach:
		return position, fmt.Errorf("a suggestion can replace at most %d lines; split it", 2*suggestionReach+1)
	}
	position.Position, err = f.Position(side, m.Start, m.anchor())
	if err != nil {
		return position, err
	}
	return position, d.checkLine(ctx, c, f, side, m.End)
}

// checkLine refuses a line that the file lacks. Only for one below the last hunk does it have to read the file.
func (d *commentedDiff) checkLine(ctx context.Context, c *engine.Call, f change, side patch.Side, line int) error {
	length := f.LastShown(side)
	if line <= length {
		return nil
	}
	if f.Edits() == nil {
		return fmt.Errorf("the diff of %s has no lines; leave out line to comment on the whole file", f.NewPath)
	}
	if f.status != "new" && f.status != "deleted" {
		file := fileAt{f.NewPath, d.refs.Head}
		if side == patch.Old {
			file = fileAt{f.OldPath, d.refs.Base}
		}
		text, err := file.text(ctx, c)
		if isDenied(err) { // a token may comment and yet not read files
			c.Gap(fmt.Sprintf("whether %s has a line %d", file.path, line), err)
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s line %d is past the diff of %s, which ends at %d, and the file could not be read: %w",
				side, line, f.NewPath, length, err)
		}
		length = strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	}
	if line > length {
		return fmt.Errorf("the %s version of %s has %d lines, and so no line %d", side, f.NewPath, length, line)
	}
	return nil
}

// placeComment works out the position of a new thread or a draft from its path and line.
func placeComment(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var m comment
	if err := c.Decode(&m.commentTarget); err != nil {
		return nil, err
	}
	isDraft := c.Action.Params().Find("note") != nil
	textParam := "body"
	if isDraft {
		textParam = "note"
	}
	m.Body = c.Args.String(textParam)
	m.tidy(c)
	var err error
	switch {
	case m.Path == "" && (m.Start != 0 || m.End != 0 || m.Suggestion != nil):
		err = errors.New("line, start_line and suggestion need path")
	case m.Path != "" && c.Args.Has("position"):
		err = errors.New("give path and line, or position, but not both")
	case m.Path != "":
		err = setPosition(ctx, c, m, textParam)
	case isDraft:
		err = checkDraft(ctx, c, c.Args.Get("position"))
	}
	if err == nil && c.Args.Has("draft_note_id") {
		err = keepRestOfDraft(ctx, c)
	}
	if err != nil {
		return nil, err
	}
	if c.Args.Get("position").Get("line_range").IsObject() && !c.Profile(ctx).AtLeast("18.6") {
		c.Args.Set("position", withoutRangeNumbers(c.Args.Get("position")))
	}
	return c.Send(ctx)
}

func setPosition(ctx context.Context, c *engine.Call, m comment, textParam string) error {
	d, err := readCommentedDiff(ctx, c, m)
	if err != nil {
		return err
	}
	position, err := d.place(ctx, c, m)
	if err != nil {
		return err
	}
	text := m.text()
	if text != "" {
		c.Args.Set(textParam, text)
	}
	if c.Args.Has("commit_id") {
		c.Args.Set("commit_id", d.refs.Head) // GitLab compares it with the position, in full
	}
	c.Args.Set("position", position)
	return nil
}

// keepRestOfDraft sends again what the caller leaves as it is: GitLab erases an absent position,
// and refuses an absent text (lib/api/draft_notes.rb).
func keepRestOfDraft(ctx context.Context, c *engine.Call) error {
	if c.Args.Has("note") && c.Args.Has("position") {
		return nil
	}
	args := c.Args.Pick("project_id", "merge_request_iid", "draft_note_id")
	draft, err := c.Get(ctx, "mr_review.draft_note_get", args)
	if err != nil {
		return err
	}
	if !c.Args.Has("note") {
		c.Args.Set("note", draft.Get("note").Str)
	}
	position := draft.Get("position")
	if !c.Args.Has("position") && position.Get("head_sha").Str != "" {
		c.Args.Set("position", withoutNulls(position))
	}
	return nil
}

func withoutNulls(value gjson.Result) json.RawMessage {
	if !value.IsObject() {
		return json.RawMessage(value.Raw)
	}
	kept := jsonobj.Object{}
	for name, member := range value.ForEach {
		if member.Type != gjson.Null {
			kept.Set(name.Str, withoutNulls(member))
		}
	}
	return kept.JSON()
}

// withoutRangeNumbers leaves only line_code and type at the ends of line_range, which is all that older versions take.
func withoutRangeNumbers(position gjson.Result) json.RawMessage {
	ends := jsonobj.Object{}
	for name, end := range position.Get("line_range").ForEach {
		ends.Set(name.Str, jsonobj.Of(end).Without("old_line", "new_line").JSON())
	}
	return jsonobj.Of(position).With("line_range", ends.JSON()).JSON()
}

// checkDraft checks a position on the current diff, since GitLab takes any in a draft and loses it on publishing.
func checkDraft(ctx context.Context, c *engine.Call, given gjson.Result) error {
	if given.Get("position_type").Str != "text" {
		return nil
	}
	numbers := patch.Numbers{Old: int(given.Get("old_line").Int()), New: int(given.Get("new_line").Int())}
	path := cmp.Or(given.Get("new_path").Str, given.Get("old_path").Str)
	m := comment{commentTarget: commentTarget{Path: path, End: numbers.New, Side: patch.New}}
	if numbers.New == 0 {
		m.End = numbers.Old
		m.Side = patch.Old
	}
	d, err := readCommentedDiff(ctx, c, m)
	if err != nil || d.refs.Head != given.Get("head_sha").Str {
		return err
	}
	position, err := d.place(ctx, c, m)
	if err == nil && position.Numbers != numbers {
		return fmt.Errorf("that line has old_line %d and new_line %d, where 0 means none; or give path and line "+
			"in place of position", position.Old, position.New)
	}
	return err
}
