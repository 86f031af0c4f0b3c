package engine

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// This file finds what lives in a project or group: milestones, merge requests and jobs.

// ownerRoute returns the path in the API of the project or group that the call is in.
func (s *step) ownerRoute(ctx context.Context) string {
	switch {
	case s.Args.Has("project_id"):
		return s.projectRoute()
	case s.Args.Has("group_id"):
		return "/groups/" + bind.Escape(s.Args.String("group_id"))
	}
	path := bind.Escape(s.Args.String("full_path"))
	if _, err := s.lookup(ctx, "/projects/"+path, nil); err != nil {
		return "/groups/" + path
	}
	return "/projects/" + path
}

func (s *step) findMilestone(ctx context.Context, title string) (string, error) {
	query := url.Values{"search": {title}}
	if !s.Action.Is(catalog.OwnMilestone) {
		// Every version knows this name; older ones ignore include_ancestors (lib/api/milestone_responses.rb).
		query.Set("include_parent_milestones", "true")
	}
	milestones, err := s.lookupList(ctx, s.ownerRoute(ctx)+"/milestones", query)
	if err != nil {
		return "", err
	}
	found := matching(milestones, "title", title)
	if len(found) != 1 {
		return "", noSingle("milestone", title, milestones, "title", "id")
	}
	return idOf(found[0])
}

func (s *step) findSelected(ctx context.Context, selector catalog.Selector) (string, error) {
	if !s.Args.Has("project_id") {
		return "", fmt.Errorf("%s needs project_id", selector.Params[0].Name)
	}
	if selector.For == "job_id" {
		return s.findJob(ctx, s.Args.String("pipeline_id"), s.Args.String("job_name"))
	}
	return s.findMergeRequest(ctx, s.Args.String("source_branch"))
}

// dropSelector leaves the id as the only name of its object.
func (s *step) dropSelector(selector catalog.Selector) {
	for _, p := range selector.Params {
		own := s.Action.Params().Find(p.Name)
		if own == nil || own.Local && !own.Required {
			delete(s.Args, p.Name)
		}
	}
}

// findMergeRequest takes the open merge request from a branch, or else the only one that there has been.
func (s *step) findMergeRequest(ctx context.Context, branch string) (string, error) {
	branch = strings.TrimPrefix(branch, "refs/heads/")
	query := url.Values{"source_branch": {branch}, "view": {"simple"}, "order_by": {"updated_at"}}
	all, err := s.lookupList(ctx, s.projectRoute()+"/merge_requests", query)
	if err != nil {
		return "", err
	}
	found := matching(all, "state", "opened")
	if found == nil {
		found = all
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("no merge request of this project has the source branch %s", spelling.Quote(branch))
	case 1:
		iid := strconv.FormatInt(found[0].Get("iid").Int(), 10)
		s.notice("The branch %s was taken for merge request !%s (%s).",
			spelling.Quote(branch), iid, found[0].Get("state").Str)
		return iid, nil
	}
	var listed []string
	for _, mr := range found[:min(len(found), maxCandidates)] {
		listed = append(listed,
			fmt.Sprintf("!%d %s (%s)", mr.Get("iid").Int(), spelling.Quote(mr.Get("title").Str), mr.Get("state").Str))
	}
	return "", fmt.Errorf("several merge requests have the source branch %s; give the iid of one: %s",
		spelling.Quote(branch), strings.Join(listed, ", "))
}

// findJob takes a job's latest attempt, which is the only one that GitLab lists unless it is asked for more.
func (s *step) findJob(ctx context.Context, pipeline, name string) (string, error) {
	route := s.projectRoute() + "/pipelines/" + bind.Escape(pipeline) + "/jobs"
	var names []string
	for page := 1; ; page++ {
		jobs, err := s.lookupList(ctx, route, url.Values{"page": {strconv.Itoa(page)}})
		if err != nil {
			return "", err
		}
		found := matching(jobs, "name", name)
		if found != nil {
			latest := slices.MaxFunc(found,
				func(a, b gjson.Result) int { return int(a.Get("id").Int() - b.Get("id").Int()) })
			return idOf(latest)
		}
		for _, job := range jobs {
			names = append(names, job.Get("name").Str)
		}
		if len(jobs) < lookupPage {
			break
		}
	}
	near := spelling.Nearest(name, names, maxCandidates)
	if near == nil {
		near = names[:min(len(names), maxCandidates)]
	}
	return "", fmt.Errorf("pipeline %s has no job named %s; among its jobs: %q", pipeline, spelling.Quote(name), near)
}
