package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const maxEdits = 100

// editFiles applies edits to copies of the files, and commits the outcome only if every edit applied.
func editFiles(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	edits := c.Args.Get("edits").Array()
	if len(edits) > maxEdits {
		return nil, fmt.Errorf("a commit takes at most %d edits", maxEdits)
	}
	if err := settleBranches(ctx, c); err != nil {
		return nil, err
	}
	files, err := checkOut(ctx, c, edits)
	if err != nil {
		return nil, err
	}
	for i, edit := range edits {
		if err := files.apply(edit); err != nil {
			return nil, fmt.Errorf("nothing was written: edit %d (%s): %w", i+1, edit.Get("path").Str, err)
		}
	}
	actions := files.actions()
	if len(actions) == 0 {
		return nil, errors.New("nothing was written: the edits change nothing")
	}
	commit := do(
		ctx,
		c,
		"repository.commit_create",
		c.Args.Pick("project_id", "branch", "start_branch", "commit_message").With("actions", actions),
	)
	if refused(commit.err) {
		return nil, commit.err
	}
	answer := objectOf(commit.Result)
	answer["branch"] = c.Args.String("branch")
	if c.Args.Bool("create_merge_request") {
		subject, _, _ := strings.Cut(c.Args.String("commit_message"), "\n")
		mr := do(ctx, c, "merge_request.create", c.Args.Pick("project_id", "target_branch", "description").
			With("source_branch", c.Args.String("branch")).With("title", cmp.Or(c.Args.String("title"), subject)))
		if answer["merge_request"] = raw(mr.Result); refused(mr.err) {
			c.Notice("The commit was made, so do not repeat it; but opening the merge request failed: %v", mr.err)
		}
	}
	return engine.ReplyOf(answer), nil
}

// settleBranches gives a merge request its target, and starts its branch there if that is new.
func settleBranches(ctx context.Context, c *engine.Call) error {
	if c.Args.String("start_branch") == c.Args.String("branch") {
		delete(c.Args, "start_branch")
	}
	if !c.Args.Bool("create_merge_request") {
		if len(c.Args.Pick("title", "description", "target_branch")) > 0 {
			return errors.New("title, description and target_branch need create_merge_request=true")
		}
		return nil
	}
	target := cmp.Or(c.Args.String("target_branch"), c.Args.String("start_branch"))
	if !c.Args.Has("start_branch") {
		var project, branch part
		together(project.from(ctx, c, "project.get", c.Args.Pick("project_id")),
			branch.from(ctx, c, "branch.get", c.Args.Pick("project_id").With("branch_name", c.Args.String("branch"))))
		target = cmp.Or(target, project.Get("default_branch").Str)
		if project.err == nil && gitlab.StatusOf(branch.err) == http.StatusNotFound {
			c.Args.Set("start_branch", target)
		} else if err := cmp.Or(project.err, branch.err); err != nil {
			return err
		}
	}
	if c.Args.Set("target_branch", target); target == c.Args.String("branch") {
		return fmt.Errorf("nothing was written: a merge request needs a branch other than its target, %s", target)
	}
	return nil
}

// A file is followed from where it was to where the edits leave it.
type file struct {
	origin, path      string // empty for a new file, and for a deleted one
	lastCommit        string
	before, content   string
	encoding          string // of a new file
	isText, wantsText bool
}

// A tree has the files that the edits touch, those last moved at the end.
type tree []*file

// checkOut reads the files that the edits name. One that is only moved or deleted is not downloaded.
func checkOut(ctx context.Context, c *engine.Call, edits []gjson.Result) (tree, error) {
	var files tree
	for _, edit := range slices.Backward(edits) {
		wantsText := edit.Get("old_text").Exists()
		for _, name := range []string{cleanPath(edit.Get("move_to").Str), cleanPath(edit.Get("path").Str)} {
			if name == "" {
				continue
			}
			if files.at(name) == nil {
				files = slices.Insert(files, 0, &file{origin: name, path: name})
			}
			wantsText = wantsText || files.at(name).wantsText
			files.at(name).wantsText = wantsText
		}
	}
	ref := cmp.Or(c.Args.String("start_branch"), c.Args.String("branch"))
	faults, steps := make([]error, len(files)), []func(){}
	for i, f := range files {
		steps = append(steps, func() {
			faults[i] = f.read(ctx, c, c.Args.Pick("project_id").With("ref", ref).With("file_path", f.path))
		})
	}
	together(steps...)
	return slices.DeleteFunc(files, func(f *file) bool { return f.origin == "" }), cmp.Or(faults...)
}

func (f *file) read(ctx context.Context, c *engine.Call, args jsonobj.Object) error {
	action := "repository.file_metadata"
	if f.wantsText {
		action = "repository.file_get"
	}
	found := do(ctx, c, action, args)
	if gitlab.StatusOf(found.err) == http.StatusNotFound {
		f.origin = ""
		return nil
	}
	f.lastCommit, f.before = found.Get("last_commit_id").Str, found.Get("content").Str
	f.content, f.isText = f.before, int(found.Get("size").Int()) == len(f.before)
	return found.err
}

func (t tree) at(name string) *file {
	if i := slices.IndexFunc(t, func(f *file) bool { return f.path == name }); i >= 0 && name != "" {
		return t[i]
	}
	return nil
}

func (t *tree) apply(edit gjson.Result) error {
	name, destination := cleanPath(edit.Get("path").Str), cleanPath(edit.Get("move_to").Str)
	f, content, old, replacement := t.at(name), edit.Get("content"), edit.Get("old_text"), edit.Get("new_text")
	deletes, replaces := edit.Get("delete").Bool(), old.Str != "" || replacement.Str != ""
	changes := deletes || replaces || destination != ""
	creates := content.Str != "" || content.Exists() && !changes // some clients fill every field
	switch {
	case creates == changes || deletes && (replaces || destination != "") || replaces && (old.Str == "" || !replacement.Exists()):
		return errors.New("an edit has old_text and new_text, or content for a new file, or move_to, or delete=true")
	case creates && f != nil:
		return errors.New(
			"the file exists; change it with old_text and new_text, or replace it with repository.file_update",
		)
	case creates:
		encoding := edit.Get("encoding").Str
		*t = append(*t, &file{path: name, content: content.Str, encoding: encoding, isText: encoding != "base64"})
		return nil
	case f == nil:
		return errors.New("no such file; check project_id, path and branch, and give start_branch if the branch is new")
	case deletes:
		f.path = ""
	case t.at(destination) != nil:
		return fmt.Errorf("%s exists; delete it in an earlier edit to replace it", destination)
	case destination != "":
		f.path, *t = destination, append(slices.DeleteFunc(*t, func(other *file) bool { return other == f }), f)
	}
	if replaces {
		return f.replace(old.Str, replacement.Str, edit.Get("replace_all").Bool())
	}
	return nil
}

func (f *file) replace(old, replacement string, all bool) (err error) {
	if !f.isText {
		return errors.New("the file is not UTF-8 text, so it can only be moved or deleted")
	}
	f.content, err = replaceText(f.content, old, replacement, all)
	switch {
	case errors.Is(err, errTextRepeats):
		return fmt.Errorf("%w, or set replace_all", err)
	case errors.Is(err, errTextSpacing):
		return errors.New("old_text differs from the file in its spaces or tabs; copy it from repository.file_get")
	case errors.Is(err, errTextMissing):
		return errors.New("old_text is not in the file; repository.file_get shows what is")
	}
	return err
}

// actions frees paths before it fills them. With last_commit_id, GitLab refuses to touch a file that changed after it was read.
func (t tree) actions() []object {
	var deleted, kept, created []object
	for _, f := range t {
		action := object{"action": "update", "file_path": f.path, "last_commit_id": f.lastCommit}
		if f.content != f.before {
			action["content"] = f.content
		}
		switch {
		case f.path == f.origin && (f.path == "" || f.content == f.before):
		case f.origin == "":
			created = append(
				created,
				object{"action": "create", "file_path": f.path, "content": f.content, "encoding": f.encoding},
			)
		case f.path == "":
			deleted = append(deleted, object{"action": "delete", "file_path": f.origin, "last_commit_id": f.lastCommit})
		case f.path != f.origin:
			action["action"], action["previous_path"] = "move", f.origin
			if kept = append(kept, action); action["content"] == "" { // on a move, empty content means unchanged
				kept = append(kept, object{"action": "update", "file_path": f.path, "content": ""})
			}
		default:
			kept = append(kept, action)
		}
	}
	return slices.Concat(deleted, kept, created)
}
