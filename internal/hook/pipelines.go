package hook

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// testCases keeps the cases of the wanted statuses: a report lists every test that passed.
func testCases(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	wanted := c.Args.Strings("status")
	others := 0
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
	if others > 0 && !c.IsStep() {
		c.Notice("Only tests with status %s are listed, and the others left out (%d); "+
			"pipeline.test_report takes status.", strings.Join(wanted, " or "), others)
	}
	return engine.ReplyOf(jsonobj.Of(reply.JSON).With("test_suites", suites).With("test_cases", cases).JSON()), nil
}

// releaseLinks adds the links in order and gives each one's outcome.
func releaseLinks(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	release := c.Args.Pick("project_id", "tag_name")
	add := func(ctx context.Context, link gjson.Result) (gjson.Result, error) {
		return c.Get(ctx, "release.link_create", jsonobj.Of(link).Merged(release))
	}
	var links []json.RawMessage
	var failures []error
	for _, outcome := range engine.InOrder(ctx, c, c.Args.Get("links").Array(), add) {
		link := jsonobj.Of(outcome.Target).Pick("name", "url").Merged(jsonobj.Of(outcome.Value))
		if outcome.Status != engine.Done {
			failures = append(failures, outcome.Err)
			link.Set("error", outcome.Err.Error())
		}
		links = append(links, link.JSON())
	}
	switch len(failures) {
	case 0:
	case len(links):
		return nil, errors.Join(failures...)
	default:
		c.Warn("%d of %d links failed; the others were added.", len(failures), len(links))
	}
	return engine.ReplyOf(links), nil
}
