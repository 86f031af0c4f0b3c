package workflow

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/joblog"
)

const defaultTail = 50

// trace shows the part of a job's log that was asked for, or else how it ends.
func trace(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	q := joblog.Query{
		From:    c.Args.Int("start_line"),
		To:      c.Args.Int("end_line"),
		Search:  c.Args.String("search"),
		Context: 2,
	}
	if c.Args.Has("context") {
		q.Context = c.Args.Int("context")
	}
	tail, diagnosis, selects := c.Args.Int("tail"), c.Args.Bool("diagnose"), q.From != 0 || q.To != 0 || q.Search != ""
	switch {
	case min(q.From, q.To, tail) < 0 || q.To > 0 && q.To < q.From:
		return nil, errors.New(
			"lines count from 1, and end_line cannot be before start_line; tail gives the last lines",
		)
	case q.Context < 0 || q.Context > joblog.MaxContext:
		return nil, fmt.Errorf("context is at most %d lines", joblog.MaxContext)
	case tail > 0 && selects || diagnosis && (selects || tail > 0):
		return nil, errors.New("give only one of tail, diagnose, and search or a range of lines")
	}
	reply, err := c.Send(ctx)
	if err != nil || c.Args.Has("output_path") || reply.Stream == nil {
		return reply, err
	}
	defer reply.Stream.Close()
	if strings.HasPrefix(reply.Header.Get("Content-Type"), "text/html") {
		return nil, errors.New(
			"an HTML page came in place of the log: something in front of GitLab (a proxy, firewall or sign-in page) answered",
		)
	}

	var e joblog.Excerpt
	switch budget := c.Budget() * 3 / 4; {
	case selects:
		e, err = joblog.Select(reply.Stream, q, budget)
	case diagnosis:
		e, err = joblog.Diagnose(reply.Stream, min(budget, joblog.DiagnosisBudget))
	case tail > 0:
		e, err = joblog.Tail(reply.Stream, tail, budget, false)
	default:
		e, err = joblog.Tail(reply.Stream, defaultTail, min(budget, joblog.DiagnosisBudget), true)
	}
	if err != nil {
		return nil, fmt.Errorf("the log broke off before its end: %w", err)
	}
	switch {
	case e.Next > 0:
		c.Notice("More follows: repeat with start_line=%d.", e.Next)
	case len(e.Lines) == 0 && q.Search != "":
		c.Notice("No line matches. search takes plain text, with | between alternatives.")
	case len(e.Lines) == 0:
		c.Notice("The log has no text%s.", map[bool]string{true: " on those lines"}[selects])
	case e.Diagnosed && !diagnosis:
		c.Notice(
			"The job failed; these lines near the end best explain it. For others use tail, start_line and end_line, or search; diagnose=true weighs the whole log.",
		)
	case !selects && !diagnosis && e.Lines[0].Number > 1:
		c.Notice("%d earlier lines are left out: use start_line and end_line, or search.", e.Lines[0].Number-1)
	}
	if e.Shortened && q.Search != "" {
		c.Notice("Lines of over 32 KB may have been searched at their ends only; output_path saves the whole log.")
	}
	return engine.ReplyOf(object{"job_id": c.Args.Int("job_id"), "total_lines": e.Total, "log": e.String()}), nil
}
