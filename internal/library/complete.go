package library

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// MaxCompletions is the protocol's limit on values in one answer.
const MaxCompletions = 100

// A source lists one field of things that an argument can name.
type source struct {
	arguments   string
	list, field string
	call        call // $typed is the text so far
}

var sources = []source{
	{
		"project_id",
		"projects",
		"path_with_namespace",
		"project.list membership=true search=$typed search_namespaces=true simple=true order_by=last_activity_at",
	},
	{"group_id", "groups", "full_path", "group.list search=$typed"},
	{"username", "users", "username", "user.list search=$typed active=true"},
	{"branch target_branch ref from to", "branches", "name", "branch.list project_id search=$typed"},
	{"tag_name ref from to", "tags", "name", "tag.list project_id search=$typed"},
	{"label_id", "labels", "name", "project.label_list project_id search=$typed"},
	{"label_id", "labels", "name", "group.group_label_list group_id search=$typed"},
	{"milestone", "milestones", "title", "project.milestone_list project_id search=$typed"},
	{"milestone_iid", "milestones", "iid", "project.milestone_list project_id"},
	{"milestone_iid", "milestones", "iid", "group.group_milestone_list group_id"},
	{"issue_iid", "issues", "iid", "issue.list project_id order_by=updated_at"},
	{"merge_request_iid", "merge_requests", "iid", "merge_request.list project_id order_by=updated_at view=simple"},
	{"pipeline_id", "pipelines", "id", "pipeline.list project_id"},
	{"job_id", "jobs", "id", "job.list_project project_id"},
	{"sha", "commits", "short_id", "repository.commit_list project_id"},
}

// Complete suggests values for an argument of a resource template or of a prompt (nil for
// a template), given the other arguments. What cannot be looked up has no suggestions.
func Complete(
	ctx context.Context,
	s *engine.Session,
	p *Prompt,
	argument, typed string,
	others map[string]string,
) (values []string, more bool) {
	vars := variables{}
	maps.Copy(vars, others)
	vars["typed"] = strings.TrimLeft(strings.TrimSpace(typed), "@#!~")
	if p != nil {
		for _, a := range p.Arguments() {
			if a.Name == argument {
				values = a.choices
			}
		}
	}
	for _, src := range sources {
		if !slices.Contains(strings.Fields(src.arguments), argument) {
			continue
		}
		list := src.call + call(" per_page=100 fields="+src.field)
		result, err := s.Run(ctx, list.request(vars))
		if err == nil {
			more = more || gjson.Get(result.Structured, "pagination.has_more").Bool()
			for _, value := range gjson.Get(result.Structured, src.list+".#."+src.field).Array() {
				values = append(values, value.String())
			}
		}
	}
	var starting, holding []string
	for _, value := range values {
		switch at := strings.Index(strings.ToLower(value), strings.ToLower(vars["typed"])); {
		case at == 0:
			starting = append(starting, value)
		case at > 0 && !strings.HasSuffix(argument, "iid"):
			holding = append(holding, value)
		}
	}
	values = slices.Concat(starting, holding)
	return values[:min(len(values), MaxCompletions)], more || len(values) > MaxCompletions
}
