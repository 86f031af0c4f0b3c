package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// latestPipeline looks further back when the head commit has no pipeline, to which GitLab answers 403.
func latestPipeline(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if status := gitlab.StatusOf(err); status != http.StatusForbidden && status != http.StatusNotFound {
		return reply, err
	}
	project, ref := c.Args.Pick("project_id"), c.Args.String("ref")
	if ref == "" {
		found, err := c.Do(ctx, "project.get", project)
		if err != nil {
			return nil, err
		}
		ref = found.JSON.Get("default_branch").String()
	}
	list, err := c.Do(ctx, "pipeline.list", project.With("ref", ref).With("per_page", 1))
	if err != nil {
		return nil, err
	}
	id := list.JSON.Get("0.id")
	if !id.Exists() {
		return nil, fmt.Errorf(
			"no pipeline has run on %q; a merge request's own pipelines are in merge_request.pipelines",
			ref,
		)
	}
	c.Notice("The newest commit of %q has no pipeline; this one ran on an earlier commit.", ref)
	return c.Do(ctx, "pipeline.get", project.With("pipeline_id", id))
}

// testCases keeps the cases of the wanted statuses: a report lists every test that passed.
func testCases(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	wanted, others := c.Args.Strings("status"), 0
	var suites, cases []json.RawMessage
	for _, item := range reply.JSON.Get("test_suites").Array() {
		suite := jsonobj.Of(item)
		for _, test := range suite.Get("test_cases").Array() {
			if !slices.Contains(wanted, test.Get("status").Str) {
				others++
				continue
			}
			cases = append(cases, jsonobj.Of(test).With("suite", suite.String("name")).JSON())
		}
		delete(suite, "test_cases")
		suites = append(suites, suite.JSON())
	}
	if others > 0 {
		c.Notice(
			"Only tests with status %s are listed, and the others left out (%d); pipeline.test_report takes status.",
			strings.Join(wanted, " or "),
			others,
		)
	}
	return engine.ReplyOf(jsonobj.Of(reply.JSON).With("test_suites", suites).With("test_cases", cases).JSON()), nil
}

// releaseLinks adds the links in order and gives each one's outcome.
func releaseLinks(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var outcomes []json.RawMessage
	var failures []error
	for _, item := range c.Args.Get("links").Array() {
		link := jsonobj.Of(item)
		maps.Copy(link, c.Args.Pick("project_id", "tag_name"))
		reply, err := c.Do(ctx, "release.link_create", link)
		outcome := link.Pick("name", "url")
		if err != nil {
			failures = append(failures, err)
			outcome.Set("error", err.Error())
		} else {
			maps.Copy(outcome, jsonobj.Of(reply.JSON))
		}
		outcomes = append(outcomes, outcome.JSON())
	}
	switch len(failures) {
	case 0:
	case len(outcomes):
		return nil, errors.Join(failures...)
	default:
		c.Notice("%d of %d links failed; the others were added.", len(failures), len(outcomes))
	}
	return engine.ReplyOf(outcomes), nil
}
