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
)

const oneReviewerOnFree = "a reviewer must be able to read it, and the Free tier allows only one"

// joinReviewers makes the caller a reviewer, as only a reviewer can request changes.
func joinReviewers(ctx context.Context, c *engine.Call, me string) error {
	mr, err := c.Get(ctx, "merge_request.update", mergeRequestOf(c).With("add_reviewers", []string{me}))
	if err == nil && !slices.Contains(textsAt(mr, "reviewers.#.username"), me) {
		return errors.New("only a reviewer can request changes, and GitLab did not make you one: " + oneReviewerOnFree)
	}
	return err
}

// requestChanges sets the caller's verdict. Without GraphQL's mutation for it, only a quick action can.
func requestChanges(ctx context.Context, c *engine.Call, mr gjson.Result) error {
	_, err := c.Do(ctx, "mr_review.request_changes_mutation", inGraphQL(ctx, c, mr))
	if !errors.Is(err, engine.ErrNotInSchema) && gitlab.StatusOf(err) != http.StatusNotFound {
		return err
	}
	if _, err := c.Do(ctx, "mr_review.request_changes_command", mergeRequestOf(c)); err != nil {
		return err
	}
	// GitLab answers 2xx to a quick action that it did not run.
	reviewers, err := readList(ctx, c, "merge_request.reviewers", mergeRequestOf(c))
	if err != nil {
		c.Gap("whether GitLab recorded the request for changes, which was sent", err)
		return nil
	}
	for _, reviewer := range reviewers {
		mine := reviewer.Get("user.username").Str == c.Profile(ctx).Username
		if mine && reviewer.Get("state").Str == "requested_changes" {
			return nil
		}
	}
	return errors.New("GitLab did not record it; before 17.3 an administrator can have that feature switched off")
}

type reviewRequest struct {
	IID       int64    `json:"iid"`
	Title     string   `json:"title"`
	Asked     []string `json:"asked"`
	Reviewers []string `json:"reviewers"`
	WebURL    string   `json:"web_url"`
}

// requestReview adds those who are not reviewers yet, and asks the others again.
func requestReview(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var in struct {
		Reviewers []int64 `json:"reviewers"`
	}
	if err := c.Decode(&in); err != nil {
		return nil, err
	}
	mr, err := readMergeRequest(ctx, c)
	if err != nil {
		return nil, err
	}
	present := idsOf(mr.Get("reviewers"))
	wanted := in.Reviewers
	if len(wanted) == 0 {
		wanted = present
	}
	switch {
	case mr.Get("state").Str != "opened":
		return nil, fmt.Errorf("nobody was asked: the merge request is %s", mr.Get("state").Str)
	case len(wanted) == 0:
		return nil, errors.New("the merge request has no reviewers yet; give reviewers")
	}
	newcomers := slices.DeleteFunc(slices.Clone(wanted), func(id int64) bool { return slices.Contains(present, id) })
	added := false // safe mode only plans it
	if len(newcomers) > 0 {
		updated, err := c.Get(ctx, "merge_request.update", mergeRequestOf(c).With("add_reviewers", newcomers))
		if refused(err) {
			return nil, err
		}
		added = err == nil
		if added {
			mr = updated
		}
	}
	result := reviewRequest{
		IID:       mr.Get("iid").Int(),
		Title:     mr.Get("title").Str,
		Reviewers: textsAt(mr, "reviewers.#.username"),
		WebURL:    mr.Get("web_url").Str,
	}
	var errs []error
	for _, id := range slices.Compact(slices.Sorted(slices.Values(wanted))) {
		name := mr.Get(fmt.Sprintf("reviewers.#(id==%d).username", id)).Str
		var err error
		switch {
		case slices.Contains(present, id):
			_, err = c.Do(ctx, "merge_request.review_again", inGraphQL(ctx, c, mr).With("user_id", id))
		case name == "" && added:
			err = errors.New("GitLab did not add them: " + oneReviewerOnFree)
		}
		if refused(err) {
			errs = append(errs, fmt.Errorf("%s was not asked: %w", cmp.Or(name, fmt.Sprint("user ", id)), err))
			continue
		}
		result.Asked = append(result.Asked, name)
	}
	if errs != nil {
		asked := cmp.Or(strings.Join(result.Asked, ", "), "nobody")
		return nil, fmt.Errorf("%w\nAsked: %s", errors.Join(errs...), asked)
	}
	return engine.ReplyOf(result), nil
}

// approve takes GitLab's 401 for what it is: the caller has approved already, or may not.
func approve(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if gitlab.StatusOf(err) != http.StatusUnauthorized {
		return reply, err
	}
	approvals, readErr := c.Do(ctx, "merge_request.approval_config", mergeRequestOf(c))
	switch {
	case readErr != nil:
		return nil, err
	case hasApproved(ctx, c, approvals.JSON):
		c.Notice("You had approved it already.")
		return approvals, nil
	}
	return nil, fmt.Errorf("not approved: the token is good, but you may not approve this merge request. It may be "+
		"merged, or the project may bar its author and committers, or ask for approval_password. %w", err)
}

// unapprove takes GitLab's bare 404 for what it is where the merge request exists: there was no approval.
func unapprove(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	refusal, _ := errors.AsType[*gitlab.Error](err)
	if refusal == nil || !strings.EqualFold(refusal.Message, "404 Not Found") {
		return reply, err
	}
	approvals, readErr := c.Do(ctx, "merge_request.approval_config", mergeRequestOf(c))
	if readErr != nil || hasApproved(ctx, c, approvals.JSON) {
		return nil, err
	}
	c.Notice("You had not approved it, so nothing changed.")
	return approvals, nil
}

func hasApproved(ctx context.Context, c *engine.Call, approvals gjson.Result) bool {
	approvers := textsAt(approvals, "approved_by.#.user.username")
	return approvals.Get("user_has_approved").Bool() || slices.Contains(approvers, c.Profile(ctx).Username)
}
