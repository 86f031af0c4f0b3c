package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const maxComments = 50 // GitLab.com takes 60 notes a minute

type submission struct {
	Comments       []comment `json:"comments"`
	Summary        string    `json:"summary"`
	Approve        bool      `json:"approve"`
	RequestChanges bool      `json:"request_changes"`
}

type submittedReview struct {
	IID    int64  `json:"iid"`
	SHA    string `json:"sha"`
	WebURL string `json:"web_url"`
	Posted []post `json:"posted"`
}

// A post is one write of a review.
type post struct {
	What string `json:"what"`
	ID   string `json:"id"`
	send func(ctx context.Context) (id string, err error)
}

// submitReview posts each comment as a thread of its own: publishing drafts would publish the user's older ones too.
func submitReview(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var in submission
	if err := c.Decode(&in); err != nil {
		return nil, err
	}
	switch {
	case len(in.Comments) > maxComments:
		return nil, fmt.Errorf("a review takes at most %d comments", maxComments)
	case in.Approve && in.RequestChanges:
		return nil, errors.New("give approve or request_changes, but not both")
	}
	for i := range in.Comments {
		in.Comments[i].tidy(c)
	}
	d, err := readCommentedDiff(ctx, c, in.Comments...)
	if err != nil {
		return nil, err
	}
	posts, err := planReview(ctx, c, in, d)
	if err != nil {
		return nil, fmt.Errorf("nothing was posted: %w", err)
	}
	for i, p := range posts {
		if ctx.Err() != nil {
			return nil, stoppedReview("before "+p.What, context.Cause(ctx), posts[:i], posts[i:])
		}
		c.Progress(float64(i), float64(len(posts)), p.What)
		posts[i].ID, err = p.send(ctx)
		if refused(err) && ctx.Err() != nil {
			return nil, stoppedReview("during "+p.What+", which may have been posted", err, posts[:i], posts[i+1:])
		}
		if refused(err) {
			return nil, stoppedReview("at "+p.What, err, posts[:i], posts[i+1:])
		}
	}
	return engine.ReplyOf(submittedReview{
		IID:    d.mr.Get("iid").Int(),
		SHA:    d.mr.Get("sha").Str,
		WebURL: d.mr.Get("web_url").Str,
		Posted: posts,
	}), nil
}

func stoppedReview(when string, cause error, posted, notTried []post) error {
	return fmt.Errorf("the review stopped %s: %w\nPosted, so do not send again: %s.\nNot tried: %s",
		when, cause, namesOfPosts(posted), namesOfPosts(notTried))
}

func namesOfPosts(posts []post) string {
	var names []string
	for _, p := range posts {
		name := p.What
		if p.ID != "" {
			name += " as " + p.ID
		}
		names = append(names, name)
	}
	return cmp.Or(strings.Join(names, ", "), "nothing")
}

// planReview returns the writes in their order, or all that is wrong with them.
func planReview(ctx context.Context, c *engine.Call, in submission, d *commentedDiff) ([]post, error) {
	var posts []post
	var errs []error
	args := mergeRequestOf(c)
	add := func(what, action string, args jsonobj.Object) {
		posts = append(posts, post{What: what, send: func(ctx context.Context) (string, error) {
			made, err := c.Get(ctx, action, args)
			return made.Get("id").String(), err
		}})
	}
	verdict := func(what string, send func(ctx context.Context) error) {
		withoutID := func(ctx context.Context) (string, error) { return "", send(ctx) }
		posts = append(posts, post{What: what, send: withoutID})
	}
	state := d.mr.Get("state").Str
	if state != "opened" && (in.Approve || in.RequestChanges) {
		errs = append(errs, fmt.Errorf("a merge request that is %s cannot be approved or sent back", state))
	}
	if in.RequestChanges {
		me, err := ownUsername(ctx, c)
		errs = append(errs, err)
		// This goes first, so that nothing is posted if GitLab will not have it.
		if !slices.Contains(textsAt(d.mr, "reviewers.#.username"), me) {
			verdict("you as a reviewer", func(ctx context.Context) error { return joinReviewers(ctx, c, me) })
		}
	}
	for i, m := range in.Comments {
		what := fmt.Sprintf("comment %d (%s)", i+1, m)
		position, err := d.place(ctx, c, m)
		if strings.TrimSpace(m.text()) == "" {
			err = errors.New("it needs a body or a suggestion")
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", what, err))
		}
		add(what, "mr_review.discussion_create", args.With("body", m.text()).With("position", position))
	}
	if in.Summary != "" {
		add("summary", "mr_review.note_create", args.With("body", in.Summary))
	}
	if in.Approve {
		verdict("approval", func(ctx context.Context) error {
			_, err := c.Do(ctx, "merge_request.approve", args.With("sha", d.mr.Get("sha").Str))
			return err
		})
	}
	if in.RequestChanges {
		verdict("request for changes", func(ctx context.Context) error { return requestChanges(ctx, c, d.mr) })
	}
	if len(posts) == 0 {
		return nil, errors.New("give comments, summary, approve=true or request_changes=true")
	}
	return posts, errors.Join(errs...)
}

// publishDrafts looks for drafts that are left: GitLab answers 204 also when it could not publish some.
func publishDrafts(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	drafts, err := c.Get(ctx, "mr_review.draft_note_list", mergeRequestOf(c))
	c.Gap("whether every draft was published", err)
	left := textsAt(drafts, "#.id")
	if drafts.IsArray() && len(left) > 0 {
		c.Warn("Incomplete: GitLab did not publish the drafts %s, most likely because their lines are gone. "+
			"mr_review.draft_note_update moves one.", strings.Join(left, ", "))
	}
	return reply, nil
}
