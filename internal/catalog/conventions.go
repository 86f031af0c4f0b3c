package catalog

import "strings"

// applyConventions settles what a parameter's name implies, for every action at once.
func applyConventions(a *Action, p *Param) {
	if p.Names == NoEntity {
		p.Names = entityNamedBy(a, p)
	}
	namespace := p.Names == Project || p.Names == Group || p.Names == Namespace
	switch {
	case p.InPath && namespace:
		p.Type = ID
	case p.InPath && (strings.HasSuffix(p.Name, "iid") || p.Names == User || p.Name == "job_id" || p.Name == "pipeline_id" || p.Name == "note_id"):
		p.Type = Int
	}
	if p.Type == Array {
		p.Item.Names = p.Names
	}
}

func entityNamedBy(a *Action, p *Param) Entity {
	switch p.Name {
	case "project_id",
		"project_ids",
		"project_path",
		"to_project_id",
		"target_project_id",
		"from_project_id",
		"forked_from_id",
		"start_project",
		"template_project_id",
		"blocking_project_id",
		"config_project_id",
		"file_template_project_id",
		"management_project_id":
		return Project
	case "group_id",
		"group_ids",
		"group_path",
		"target_group_id",
		"shared_group_id",
		"parent_group_id",
		"share_group_id",
		"group_with_project_templates_id":
		return Group
	case "parent_id":
		if a.Domain == "group" && !strings.Contains(a.Name, "epic") {
			return Group
		}
	case "namespace", "namespace_id", "namespace_path", "full_path", "target_namespace":
		return Namespace
	case "user_id",
		"user_ids",
		"assignee_id",
		"assignee_ids",
		"reviewer_id",
		"reviewer_ids",
		"author_id",
		"closed_by_id",
		"merge_user_id",
		"approver_ids",
		"approved_by_ids":
		return User
	case "milestone_id":
		// List filters use this name for None, Any and Upcoming.
		if p.Enum == nil {
			return Milestone
		}
	}
	return NoEntity
}
