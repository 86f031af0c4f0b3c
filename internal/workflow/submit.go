package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const maxComments = 50 // GitLab.com takes 60 notes a minute

// A post is one write of a review.
type post struct {
	What   string `json:"what"`
	ID     string `json:"id"`
	action string
	args   jsonobj.Object
}

// submitReview posts each comment as a thread of its own, since publishing drafts would publish the user's older ones too.
func submitReview(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var comments []comment
	for _, given := range c.Args.Get("comments").Array() {
		comments = append(comments, commentOf(c, given.Get, "body"))
	}
	if len(comments) > maxComments {
		return nil, fmt.Errorf("a review takes at most %d comments", maxComments)
	}
	d, err := readDiff(ctx, c, comments...)
	if err != nil {
		return nil, err
	}
	posts, err := planReview(c, d, comments)
	if err != nil {
		return nil, fmt.Errorf("nothing was posted: %w", err)
	}
	for i, p := range posts {
		c.Progress(float64(i), float64(len(posts)), p.What)
		made := do(ctx, c, p.action, p.args)
		if refused(made.err) {
			return nil, fmt.Errorf(
				"the review stopped at %s: %w\nPosted, so do not send again: %s.\nNot tried: %s",
				p.What,
				made.err,
				names(posts[:i]),
				names(posts[i+1:]),
			)
		}
		if p.action != "merge_request.approve" {
			posts[i].ID = made.Get("id").String()
		}
	}
	answer := objectOf(d.mr.Result)
	answer["posted"] = posts
	return engine.ReplyOf(answer), nil
}

func planReview(c *engine.Call, d *diff, comments []comment) (posts []post, err error) {
	args := mergeRequestOf(c)
	for i, m := range comments {
		what := fmt.Sprintf("comment %d (%s)", i+1, m)
		place, fault := d.place(m)
		if strings.TrimSpace(m.text()) == "" {
			fault = errors.New("it needs a body or a suggestion")
		}
		if fault != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", what, fault))
		}
		posts = append(
			posts,
			post{
				What:   what,
				action: "mr_review.discussion_create",
				args:   args.With("body", m.text()).With("position", place),
			},
		)
	}
	if c.Args.Has("summary") {
		posts = append(
			posts,
			post{What: "summary", action: "mr_review.note_create", args: args.With("body", c.Args.Get("summary"))},
		)
	}
	if c.Args.Bool("approve") {
		if state := d.mr.Get("state").Str; state != "opened" {
			err = errors.Join(err, fmt.Errorf("a merge request that is %s cannot be approved", state))
		}
		posts = append(
			posts,
			post{What: "approval", action: "merge_request.approve", args: args.With("sha", d.mr.Get("sha").Str)},
		)
	}
	if len(posts) == 0 {
		err = errors.New("give comments, summary or approve=true")
	}
	return posts, err
}

func names(posts []post) string {
	var all []string
	for _, p := range posts {
		all = append(all, strings.TrimSuffix(p.What+" as "+p.ID, " as "))
	}
	return cmp.Or(strings.Join(all, ", "), "nothing")
}
