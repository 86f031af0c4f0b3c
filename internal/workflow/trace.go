package workflow

import (
	"context"
	"errors"
	"fmt"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/joblog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	defaultSearchContext = 2

	traceTokens     = 1270 // keeps a whole result of job.trace under 1,500
	diagnosisTokens = 1450 // for each log of pipeline.diagnose
)

type traceInput struct {
	JobID     int64  `json:"job_id"`
	Tail      int    `json:"tail"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Search    string `json:"search"`
	Context   int    `json:"context"`
	Diagnose  bool   `json:"diagnose"`
}

type traceResult struct {
	JobID      int64  `json:"job_id"`
	TotalLines int    `json:"total_lines"`
	Log        string `json:"log"`
}

// trace shows the part of a job's log that was asked for, or else how it ends. A step gets the whole stream.
func trace(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	in := traceInput{Context: defaultSearchContext}
	if err := c.Decode(&in); err != nil {
		return nil, err
	}
	if err := in.check(); err != nil {
		return nil, err
	}
	reply, err := c.Send(ctx)
	if err != nil || reply.Stream == nil || c.IsStep() {
		return reply, err
	}
	defer reply.Stream.Close()

	found, err := in.read(logOf(c, reply), logRoom(c))
	if err != nil {
		return nil, brokenLog(err)
	}
	in.sayWhatIsLeftOut(c, found)
	return engine.ReplyOf(traceResult{JobID: in.JobID, TotalLines: found.Total, Log: found.String()}), nil
}

func logOf(c *engine.Call, reply *engine.Reply) joblog.Log {
	return joblog.Log{Source: reply.Stream, Masker: c.Masker()}
}

// logRoom leaves a quarter of a result to what surrounds a log.
func logRoom(c *engine.Call) int { return c.Budget() - c.Budget()/4 }

func brokenLog(err error) error { return fmt.Errorf("the log broke off before its end: %w", err) }

func (in traceInput) query() joblog.Query {
	return joblog.Query{From: in.StartLine, To: in.EndLine, Search: in.Search, Context: in.Context}
}

func (in traceInput) selects() bool { return in.StartLine != 0 || in.EndLine != 0 || in.Search != "" }

func (in traceInput) check() error {
	switch {
	case in.Tail < 0:
		return errors.New("tail is a number of lines, and cannot be negative")
	case in.Tail > 0 && in.selects(), in.Diagnose && (in.selects() || in.Tail > 0):
		return errors.New("give only one of tail, diagnose, and search or a range of lines")
	}
	return in.query().Check()
}

func (in traceInput) read(log joblog.Log, room int) (joblog.Excerpt, error) {
	budget := joblog.Budget{Bytes: room, Tokens: traceTokens}
	switch {
	case in.selects():
		return joblog.Select(log, in.query(), room)
	case in.Diagnose:
		return joblog.Diagnose(log, budget)
	case in.Tail > 0:
		return joblog.Tail(log, in.Tail, room)
	}
	return joblog.Ending(log, budget)
}

func (in traceInput) sayWhatIsLeftOut(c *engine.Call, found joblog.Excerpt) {
	empty := len(found.Lines) == 0
	switch {
	case found.Next > 0:
		c.Notice("More follows: repeat with start_line=%d.", found.Next)
	case empty && in.Search != "":
		c.Notice("No line matches. search takes plain text, with | between alternatives.")
	case empty && in.selects():
		c.Notice("The log has no text on those lines.")
	case empty:
		c.Notice("The log has no text.")
	case found.Diagnosed && !in.Diagnose:
		c.Notice("The job failed; these lines near the end best explain it. For others use tail, " +
			"start_line and end_line, or search; diagnose=true weighs the whole log.")
	case !in.selects() && !in.Diagnose && found.Lines[0].Number > 1:
		c.Notice("%d earlier lines are left out: use start_line and end_line, or search.", found.Lines[0].Number-1)
	}
	if found.Shortened && in.Search != "" {
		c.Notice("Lines of over 32 KB may have been searched at their ends only; output_path saves the whole log.")
	}
}

// explainJob reads a job's whole log for the lines that explain its failure.
func explainJob(ctx context.Context, c *engine.Call, project jsonobj.Object, id int64) (joblog.Excerpt, error) {
	reply, err := c.Do(ctx, "job.trace", project.With("job_id", id))
	if err != nil || reply.Stream == nil {
		return joblog.Excerpt{}, err
	}
	defer reply.Stream.Close()
	found, err := joblog.Diagnose(logOf(c, reply), joblog.Budget{Bytes: logRoom(c), Tokens: diagnosisTokens})
	if err != nil {
		return joblog.Excerpt{}, brokenLog(err)
	}
	return found, nil
}
