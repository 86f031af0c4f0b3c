package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const maxEdits = 100

type editInput struct {
	Branch             string     `json:"branch"`
	StartBranch        string     `json:"start_branch"`
	MergeRequestIID    int        `json:"merge_request_iid"`
	Message            string     `json:"commit_message"`
	Edits              []fileEdit `json:"edits"`
	CreateMergeRequest bool       `json:"create_merge_request"`
	Title              string     `json:"title"`
	Description        string     `json:"description"`
	TargetBranch       string     `json:"target_branch"`
	Overwrite          bool       `json:"overwrite"` // for every edit
}

type editResult struct {
	ID           string              `json:"id"`
	Title        string              `json:"title"`
	Branch       string              `json:"branch"`
	Fork         int64               `json:"source_project_id,omitempty"`
	Stats        json.RawMessage     `json:"stats,omitempty"`
	WebURL       string              `json:"web_url"`
	MergeRequest *editedMergeRequest `json:"merge_request,omitempty"`
}

type editedMergeRequest struct {
	IID    int64  `json:"iid"`
	Title  string `json:"title"`
	WebURL string `json:"web_url"`
}

func editedMergeRequestOf(mr gjson.Result) *editedMergeRequest {
	return &editedMergeRequest{IID: mr.Get("iid").Int(), Title: mr.Get("title").Str, WebURL: mr.Get("web_url").Str}
}

// editFiles applies edits to copies of the files, and commits the outcome only if every edit applied.
func editFiles(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var in editInput
	if err := c.Decode(&in); err != nil {
		return nil, err
	}
	if err := in.check(); err != nil {
		return nil, fmt.Errorf("nothing was written: %w", err)
	}
	var result editResult
	var err error
	switch {
	case in.MergeRequestIID != 0:
		result, err = in.aimAtMergeRequest(ctx, c)
	case in.CreateMergeRequest:
		err = in.settleBranches(ctx, c)
	}
	if err != nil {
		return nil, err
	}
	project := c.Args.String("project_id")
	if result.Fork != 0 {
		project = fmt.Sprint(result.Fork)
	}

	actions, err := applyEdits(ctx, c, project, cmp.Or(in.StartBranch, in.Branch), in.Edits)
	if err != nil {
		return nil, err
	}
	commit, err := c.Get(ctx, "repository.commit_create", jsonobj.From(newFilesCommit{
		Project:     project,
		Branch:      in.Branch,
		StartBranch: in.StartBranch,
		Message:     in.Message,
		Actions:     actions,
	}))
	if result.Fork != 0 && gitlab.StatusOf(err) == http.StatusForbidden {
		return nil, fmt.Errorf("the merge request's branch is in a fork that you may not push to. Its author can "+
			"allow that with allow_collaboration, or apply a suggestion from mr_review.comment: %w", err)
	}
	if refused(err) {
		return nil, err
	}
	result.ID = commit.Get("id").Str
	result.Title = commit.Get("title").Str
	result.Branch = in.Branch
	result.Stats = jsonobj.Raw(commit.Get("stats"))
	result.WebURL = commit.Get("web_url").Str
	if in.CreateMergeRequest {
		result.MergeRequest = in.openMergeRequest(ctx, c)
	}
	if c.IsTarget() && c.Options().Fields == nil {
		reply := engine.ReplyOf(result.row())
		reply.View = catalog.EditRowView
		return reply, nil
	}
	return engine.ReplyOf(result), nil
}

type newFilesCommit struct {
	Project     string       `json:"project_id"`
	Branch      string       `json:"branch"`
	StartBranch string       `json:"start_branch,omitempty"`
	Message     string       `json:"commit_message"`
	Actions     []fileAction `json:"actions"`
}

// An editRow is the result for one of many targets: the merge request, or else the commit.
type editRow struct {
	ID           string `json:"id,omitempty"`
	MergeRequest int64  `json:"merge_request,omitempty"`
}

func (r editResult) row() editRow {
	const shortID = 8
	if r.MergeRequest != nil {
		return editRow{MergeRequest: r.MergeRequest.IID}
	}
	return editRow{ID: r.ID[:min(len(r.ID), shortID)]}
}

func (in *editInput) check() error {
	if in.StartBranch == in.Branch {
		in.StartBranch = ""
	}
	switch {
	case len(in.Edits) > maxEdits:
		return fmt.Errorf("a commit takes at most %d edits", maxEdits)
	case in.MergeRequestIID != 0 && (in.CreateMergeRequest || in.StartBranch != ""):
		return errors.New("merge_request_iid commits to that merge request's branch, " +
			"so it does not go with start_branch or create_merge_request")
	case !in.CreateMergeRequest && in.Title+in.Description+in.TargetBranch != "":
		return errors.New("title, description and target_branch need create_merge_request=true")
	}
	for i := range in.Edits {
		in.Edits[i].Overwrite = in.Edits[i].Overwrite || in.Overwrite
		if err := in.Edits[i].check(); err != nil {
			return in.Edits[i].failure(i, err)
		}
	}
	return nil
}

// aimAtMergeRequest takes the branch from the merge request, and the project too if that is a fork.
func (in *editInput) aimAtMergeRequest(ctx context.Context, c *engine.Call) (editResult, error) {
	mr, err := readMergeRequest(ctx, c)
	if err != nil {
		return editResult{}, err
	}
	branch := mr.Get("source_branch").Str
	switch state := mr.Get("state").Str; {
	case state != "opened":
		err = fmt.Errorf("the merge request is %s, so a commit would not become part of it", state)
	case lostFork(mr):
		err = errors.New("the fork that held the merge request's branch is gone")
	case in.Branch != "" && in.Branch != branch:
		err = fmt.Errorf("the merge request's branch is %s, not %s; leave branch out", branch, in.Branch)
	}
	if err != nil {
		return editResult{}, fmt.Errorf("nothing was written: %w", err)
	}
	in.Branch = branch
	return editResult{MergeRequest: editedMergeRequestOf(mr), Fork: forkID(mr)}, nil
}

// settleBranches gives a new merge request its target, and starts its branch there if that is new.
func (in *editInput) settleBranches(ctx context.Context, c *engine.Call) error {
	in.TargetBranch = cmp.Or(in.TargetBranch, in.StartBranch)
	if in.StartBranch == "" {
		readBranch := startGet(ctx, c, "branch.get", c.Args.Pick("project_id").With("branch_name", in.Branch))
		if in.TargetBranch == "" {
			var err error
			in.TargetBranch, err = c.DefaultBranch(ctx)
			if err != nil {
				return err
			}
		}
		_, err := readBranch.Wait()
		switch {
		case gitlab.StatusOf(err) == http.StatusNotFound:
			in.StartBranch = in.TargetBranch
		case err != nil:
			return err
		}
	}
	if in.TargetBranch == in.Branch {
		return fmt.Errorf("nothing was written: a merge request needs a branch other than its target, %s", in.Branch)
	}
	return nil
}

// openMergeRequest follows the commit, so its failure is a warning beside that commit and not the call's.
func (in *editInput) openMergeRequest(ctx context.Context, c *engine.Call) *editedMergeRequest {
	subject, _, _ := strings.Cut(in.Message, "\n")
	branches := c.Args.Pick("project_id").With("source_branch", in.Branch).With("target_branch", in.TargetBranch)
	args := branches.Merged(c.Args.Pick("description")).With("title", cmp.Or(in.Title, subject))
	mr, err := c.Get(ctx, "merge_request.create", args)
	if !refused(err) {
		return editedMergeRequestOf(mr)
	}
	if gitlab.StatusOf(err) == http.StatusConflict {
		open, _ := c.Get(ctx, "merge_request.list", branches.With("state", "opened")) // or the conflict is told
		if open.Get("#").Int() == 1 {
			c.Notice("The commit was made, so do not repeat it. Its branch had an open merge request already, " +
				"whose title and description were left as they are.")
			return editedMergeRequestOf(open.Get("0"))
		}
	}
	c.Warn("The commit was made, so do not repeat it; but opening the merge request from %s in %s failed: %v",
		in.Branch, c.Args.String("project_id"), err)
	return nil
}
