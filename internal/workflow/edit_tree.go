package workflow

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/repofile"
)

// maxEditedBytes bounds the files that one call reads, together. GitLab limits the rate of larger commits.
const maxEditedBytes = 20 << 20

type fileEdit struct {
	Path       string      `json:"path"`
	OldText    string      `json:"old_text"`
	NewText    *string     `json:"new_text"`
	ReplaceAll bool        `json:"replace_all"`
	Append     string      `json:"append"`
	Content    *string     `json:"content"`
	Encoding   string      `json:"encoding"`
	CopyFrom   *copySource `json:"copy_from"`
	Overwrite  bool        `json:"overwrite"`
	MoveTo     string      `json:"move_to"`
	Delete     bool        `json:"delete"`

	copied *editedFile
}

type copySource struct {
	Project looseID `json:"project_id"`
	Path    string  `json:"path"`
	Ref     string  `json:"ref"`
}

// A looseID is a number or a path.
type looseID string

func (id *looseID) UnmarshalJSON(data []byte) error {
	*id = looseID(gjson.ParseBytes(data).String())
	return nil
}

func (e *fileEdit) replaces() bool    { return e.OldText != "" || e.NewText != nil && *e.NewText != "" }
func (e *fileEdit) changesText() bool { return e.replaces() || e.Append != "" }
func (e *fileEdit) creates() bool     { return e.Content != nil || e.CopyFrom != nil }

func (e *fileEdit) failure(index int, err error) error {
	return fmt.Errorf("edit %d (%s): %w", index+1, e.Path, err)
}

// check drops the empty values of clients that fill in every field, and refuses what does not go together.
func (e *fileEdit) check() error {
	e.Path = cleanPath(e.Path)
	e.MoveTo = cleanPath(e.MoveTo)
	if e.CopyFrom != nil && *e.CopyFrom == (copySource{}) {
		e.CopyFrom = nil
	}
	if e.Append == "true" && e.Content != nil && *e.Content != "" { // append was taken for a switch
		e.Append = *e.Content
		e.Content = nil
	}
	changes := e.changesText() || e.MoveTo != ""
	if e.Content != nil && *e.Content == "" && (changes || e.Delete || e.CopyFrom != nil) {
		e.Content = nil
	}
	kinds := []bool{e.Content != nil, e.CopyFrom != nil, changes, e.Delete}
	kinds = slices.DeleteFunc(kinds, func(given bool) bool { return !given })
	if len(kinds) != 1 || e.replaces() && (e.OldText == "" || e.NewText == nil) {
		return errors.New("an edit has old_text and new_text, or append, or content or copy_from for a new file, " +
			"or move_to, or delete=true")
	}
	if e.Content == nil || e.Encoding != "base64" {
		return nil
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(*e.Content, "=\r\n"))
	if err != nil {
		return fmt.Errorf("encoding is base64, but content is not: %w", err)
	}
	e.Content = new(string(data))
	return nil
}

// applyEdits returns the actions of the commit that the edits amount to.
func applyEdits(ctx context.Context, c *engine.Call, project, ref string, edits []fileEdit) ([]fileAction, error) {
	tree := newWorkTree(edits)
	if err := tree.read(ctx, c, repofile.Place{Project: project, Ref: ref}, edits); err != nil {
		return nil, fmt.Errorf("nothing was written: %w", err)
	}
	for i := range edits {
		err := tree.apply(ctx, c, &edits[i])
		if err != nil {
			return nil, fmt.Errorf("nothing was written: %w", edits[i].failure(i, err))
		}
	}
	actions, err := tree.actions(c)
	if err == nil && len(actions) == 0 {
		err = errors.New("the edits change nothing")
	}
	if err != nil {
		return nil, fmt.Errorf("nothing was written: %w", err)
	}
	return actions, nil
}

// A workTree has the files that the edits touch, those last moved at the end.
type workTree struct {
	files   []*editedFile
	effort  editEffort
	missing error // why a file was not found, if that was for its project or ref
}

// newWorkTree notes how much must be known of each path. A file that is only moved or deleted is not downloaded.
func newWorkTree(edits []fileEdit) *workTree {
	tree := &workTree{}
	for _, edit := range slices.Backward(edits) {
		needsText := edit.changesText()
		for _, path := range []string{edit.MoveTo, edit.Path} {
			if path == "" {
				continue
			}
			file := tree.at(path)
			if file == nil {
				file = &editedFile{origin: path, path: path}
				tree.files = slices.Insert(tree.files, 0, file)
			}
			needsText = needsText || file.needsText
			file.needsText = needsText
		}
	}
	return tree
}

func (t *workTree) at(path string) *editedFile {
	i := slices.IndexFunc(t.files, func(f *editedFile) bool { return f.path == path })
	if i < 0 || path == "" {
		return nil
	}
	return t.files[i]
}

// read fetches the files that the edits name, and those that they copy, all at once.
func (t *workTree) read(ctx context.Context, c *engine.Call, base repofile.Place, edits []fileEdit) error {
	start := func(file *editedFile, at repofile.Place) *engine.Task[*editedFile] {
		return engine.Start(func() (*editedFile, error) { return file, file.read(ctx, c, at, &t.effort) })
	}
	var own, copies []*engine.Task[*editedFile]
	for _, file := range t.files {
		own = append(own, start(file, repofile.Place{Project: base.Project, Ref: base.Ref, Path: file.path}))
	}
	for i := range edits {
		edit := &edits[i]
		if edit.CopyFrom != nil {
			at := edit.CopyFrom.place(c, base, edit.Path)
			edit.copied = &editedFile{origin: at.Path, needsText: true}
			copies = append(copies, start(edit.copied, at))
		}
	}

	var failure error
	for _, task := range own {
		file, err := task.Wait()
		if gitlab.StatusOf(err) != http.StatusNotFound {
			failure = cmp.Or(failure, err)
			continue
		}
		file.origin = ""
		if file.needsText && !repofile.IsMissing(err) {
			t.missing = err
		}
	}
	for _, task := range copies {
		file, err := task.Wait()
		if err != nil {
			failure = cmp.Or(failure, fmt.Errorf("copy_from %s: %w", file.origin, err))
		}
	}
	t.files = slices.DeleteFunc(t.files, func(f *editedFile) bool { return f.origin == "" })
	return failure
}

// place fills in what the caller left out: the edit's own path, and the edited branch or another project's default.
func (s *copySource) place(c *engine.Call, base repofile.Place, path string) repofile.Place {
	at := repofile.Place{Project: string(s.Project), Path: cmp.Or(cleanPath(s.Path), path), Ref: s.Ref}
	if at.Project == "" || at.Project == c.Args.String("project_id") && base.Project == at.Project {
		at.Project = base.Project
		at.Ref = cmp.Or(at.Ref, base.Ref)
	}
	return at
}

func (t *workTree) apply(ctx context.Context, c *engine.Call, edit *fileEdit) error {
	file := t.at(edit.Path)
	switch {
	case edit.creates():
		return t.create(file, edit)
	case file == nil && t.missing != nil:
		return fmt.Errorf("give start_branch if the branch is new: %w", t.missing)
	case file == nil:
		return errors.New("no such file; check project_id, path and branch, and give start_branch if the branch is new")
	case edit.Delete:
		file.path = ""
		return nil
	}
	if edit.MoveTo != "" {
		if err := t.move(file, edit); err != nil {
			return err
		}
	}
	if edit.replaces() {
		if err := file.replace(ctx, c, edit, &t.effort); err != nil {
			return err
		}
	}
	if edit.Append != "" {
		return file.append(edit.Append, &t.effort)
	}
	return nil
}

func (t *workTree) create(file *editedFile, edit *fileEdit) error {
	switch {
	case file == nil:
		file = &editedFile{path: edit.Path}
		t.files = append(t.files, file)
	case !edit.Overwrite:
		return errors.New("the file exists; change it with old_text and new_text, or replace it with overwrite=true")
	}
	if edit.copied == nil {
		file.overwrite(*edit.Content)
		return nil
	}
	file.overwrite(edit.copied.content)
	file.makeExecutable = edit.copied.executable && !file.executable
	return nil
}

func (t *workTree) move(file *editedFile, edit *fileEdit) error {
	taken := t.at(edit.MoveTo)
	switch {
	case taken == file:
		return errors.New("move_to is the file's own path")
	case taken != nil && !edit.Overwrite:
		return fmt.Errorf("%s exists; overwrite=true replaces it", edit.MoveTo)
	case taken != nil:
		taken.path = ""
	}
	file.path = edit.MoveTo
	t.files = append(slices.DeleteFunc(t.files, func(other *editedFile) bool { return other == file }), file)
	return nil
}

// A fileAction is one of a commit's. With LastCommit, GitLab refuses to touch a file that changed after it was read.
type fileAction struct {
	Action       string  `json:"action"`
	Path         string  `json:"file_path"`
	PreviousPath string  `json:"previous_path,omitempty"`
	Content      *string `json:"content,omitempty"`
	Encoding     string  `json:"encoding,omitempty"`
	LastCommit   string  `json:"last_commit_id,omitempty"`
	Executable   bool    `json:"execute_filemode,omitempty"`
}

// actions frees paths before it fills them.
func (t *workTree) actions(c *engine.Call) ([]fileAction, error) {
	var deleted, kept, created, modes []fileAction
	for _, file := range t.files {
		action, err := file.contentAction(c)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.path, err)
		}
		// Only a new file goes through LFS (app/services/files/multi_service.rb), so a changed one is made anew.
		renewed := file.lfs && action.Content != nil
		if file.origin != "" && (file.path == "" || renewed) {
			deleted = append(deleted, fileAction{Action: "delete", Path: file.origin, LastCommit: file.lastCommit})
		}
		switch {
		case file.path == "":
			continue
		case file.origin == "" || renewed:
			action.Action = "create"
			created = append(created, action)
		case file.path != file.origin:
			kept = append(kept, file.moveActions(action)...)
		case action.Content != nil:
			action.LastCommit = file.lastCommit
			kept = append(kept, action)
		}
		if file.makeExecutable || renewed && file.executable {
			modes = append(modes, fileAction{Action: "chmod", Path: file.path, Executable: true})
		}
	}
	return slices.Concat(deleted, kept, created, modes), nil
}

func (f *editedFile) moveActions(update fileAction) []fileAction {
	move := update
	move.Action = "move"
	move.PreviousPath = f.origin
	move.LastCommit = f.lastCommit
	if update.Content != nil && *update.Content == "" { // on a move, empty content means unchanged
		return []fileAction{move, update}
	}
	return []fileAction{move}
}

// read learns what the edits need of a file: its facts, and its content if that is to change.
func (f *editedFile) read(ctx context.Context, c *engine.Call, at repofile.Place, effort *editEffort) error {
	if !f.needsText {
		facts, err := c.Get(ctx, "repository.file_metadata", jsonobj.From(at))
		f.lastCommit = facts.Get("last_commit_id").Str
		f.executable = facts.Get("execute_filemode").Bool()
		size := facts.Get("size").Int()
		mayBePointer := size >= repofile.MinPointerSize && size <= repofile.MaxPointerSize
		if err != nil || !mayBePointer {
			return err
		}
		file, err := repofile.Stream(ctx, c, at)
		if err == nil { // or else it can still be moved, deleted and overwritten
			file.Close()
			f.lfs = file.LFS
		}
		return nil
	}
	file, err := repofile.Whole(ctx, c, at)
	if err != nil {
		return err
	}
	defer file.Close()
	if effort.read.Add(max(file.Size, 0)) > maxEditedBytes {
		return fmt.Errorf("%s: the files whose content one commit changes or copies may have %d MiB together",
			at.Path, maxEditedBytes>>20)
	}
	data, err := file.Bytes(ctx, maxEditedBytes)
	if err != nil {
		return err
	}
	f.lastCommit = file.LastCommitID
	f.executable = file.Executable
	f.lfs = file.LFS
	f.content = string(data)
	f.before = new(f.content)
	return nil
}
