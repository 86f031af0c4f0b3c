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
	{"project_id", "projects", "path_with_namespace", call{
		"project.list", "membership=true", "search=$typed", "search_namespaces=true", "simple=true",
		"order_by=last_activity_at",
	}},
	{"group_id", "groups", "full_path", call{"group.list", "search=$typed"}},
	{"username", "users", "username", call{"user.list", "search=$typed", "active=true"}},
	{"branch target_branch ref from to", "branches", "name", call{"branch.list", "project_id", "search=$typed"}},
	{"tag_name ref from to", "tags", "name", call{"tag.list", "project_id", "search=$typed"}},
	{"label_id", "labels", "name", call{"project.label_list", "project_id", "search=$typed"}},
	{"label_id", "labels", "name", call{"group.group_label_list", "group_id", "search=$typed"}},
	{"milestone", "milestones", "title", call{"project.milestone_list", "project_id", "search=$typed"}},
	{"milestone_iid", "milestones", "iid", call{"project.milestone_list", "project_id"}},
	{"milestone_iid", "milestones", "iid", call{"group.group_milestone_list", "group_id"}},
	{"issue_iid", "issues", "iid", call{"issue.list", "project_id", "order_by=updated_at"}},
	{"merge_request_iid", "merge_requests", "iid", call{
		"merge_request.list", "project_id", "order_by=updated_at", "view=simple",
	}},
	{"pipeline_id", "pipelines", "id", call{"pipeline.list", "project_id"}},
	{"job_id", "jobs", "id", call{"job.list_project", "project_id"}},
	{"sha", "commits", "short_id", call{"repository.commit_list", "project_id"}},
}

// Complete suggests values for an argument of a resource template or of a prompt (nil for
// a template), given the other arguments. What cannot be looked up has no suggestions.
func Complete(
	ctx context.Context, s *engine.Session, p *Prompt, argument, typed string, others map[string]string,
) (values []string, more bool) {
	vars := variables{}
	maps.Copy(vars, others)
	vars["typed"] = strings.TrimLeft(strings.TrimSpace(typed), "@#!~")
	if p != nil {
		values = p.choicesOf(argument)
	}
	for _, src := range sources {
		if slices.Contains(strings.Fields(src.arguments), argument) {
			listed, goesOn := src.values(ctx, s, vars)
			values = append(values, listed...)
			more = more || goesOn
		}
	}
	values = matching(values, vars["typed"], !strings.HasSuffix(argument, "iid"))
	return values[:min(len(values), MaxCompletions)], more || len(values) > MaxCompletions
}

func (p *Prompt) choicesOf(argument string) []string {
	for _, a := range p.Arguments() {
		if a.Name == argument {
			return a.choices
		}
	}
	return nil
}

func (src source) values(ctx context.Context, s *engine.Session, vars variables) (values []string, more bool) {
	result, err := s.Run(ctx, src.call.with("per_page=100", "fields="+src.field).request(vars))
	if err != nil {
		return nil, false
	}
	for _, value := range gjson.Get(result.Structured, src.list+".#."+src.field).Array() {
		values = append(values, value.String())
	}
	return values, gjson.Get(result.Structured, "pagination.has_more").Bool()
}

// matching returns the values that start with the typed text, and then, if wanted, those that hold it further on.
func matching(values []string, typed string, anywhere bool) []string {
	var starting, holding []string
	for _, value := range values {
		at := strings.Index(strings.ToLower(value), strings.ToLower(typed))
		switch {
		case at == 0:
			starting = append(starting, value)
		case at > 0 && anywhere:
			holding = append(holding, value)
		}
	}
	return slices.Concat(starting, holding)
}
