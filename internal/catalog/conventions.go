package catalog

import "strings"

// applyConventions settles what a parameter's name implies, for every action at once.
func applyConventions(a *Action, p *Param) {
	if p.Names == NoEntity {
		p.Names = entityNamedBy(p)
	}
	p.Person = personNamedBy(a, p)
	if a.Effect == Read {
		p.Edge = edgeOf(p)
	}
	switch {
	case !p.InPath:
	case p.Names == Project || p.Names == Group || p.Names == Namespace:
		p.Type = ID
	case p.Names == User || strings.HasSuffix(p.Name, "iid"):
		p.Type = Int
	case p.Name == "job_id" || p.Name == "pipeline_id" || p.Name == "note_id":
		p.Type = Int
	}
	if p.Type == Array {
		p.Item.Names = p.Names
		p.Item.Person = p.Person
	}
	// The fields of objects name people and groups too: not[author_id], allowed_to_merge[][user_id].
	fields := p.Element().Fields
	for i := range fields {
		named := entityNamedBy(&fields[i])
		if named != Project && named != Namespace && named != Milestone {
			applyConventions(a, &fields[i])
		}
	}
}

func entityNamedBy(p *Param) Entity {
	switch p.Name {
	case "project_id", "project_ids", "project_path", "to_project_id", "target_project_id", "from_project_id",
		"forked_from_id", "start_project", "template_project_id", "blocking_project_id", "config_project_id",
		"file_template_project_id", "management_project_id":
		return Project
	case "group_id", "group_ids", "group_path", "target_group_id", "shared_group_id", "parent_group_id",
		"share_group_id", "group_with_project_templates_id":
		return Group
	case "namespace", "namespace_id", "namespace_path", "full_path", "target_namespace":
		return Namespace
	case "user_id", "user_ids", "assignee_id", "assignee_ids", "reviewer_id", "reviewer_ids", "author_id",
		"closed_by_id", "merge_user_id", "approver_ids", "approved_by_ids", "mirror_user_id", "skip_users":
		return User
	case "milestone_id":
		if p.Enum == nil { // list filters use this name for None, Any and Upcoming
			return Milestone
		}
	}
	return NoEntity
}

func personNamedBy(a *Action, p *Param) Person {
	if p.Names != NoEntity || p.Element().Type != String {
		return NoPerson
	}
	switch strings.TrimSuffix(p.Name, "s") {
	case "assignee_username", "author_username", "reviewer_username", "approved_by_username", "merge_user_username":
		return ByUsername
	case "username": // in a write, one username is a new account's or a login on another system
		if a.Effect == Read || p.Type == Array {
			return ByUsername
		}
	case "author":
		if a.Effect == Read {
			return ByCommitName
		}
	}
	return NoPerson
}

func edgeOf(p *Param) Edge {
	if p.Type != Date && p.Type != Time {
		return NoEdge
	}
	switch {
	// app/finders/events_finder.rb, and expires_before in app/models/personal_access_token.rb.
	case p.Type == Date && (p.Name == "before" || p.Name == "expires_before"):
		return ExclusiveUpper
	case p.Type == Date && p.Name == "after":
		return ExclusiveLower
	case strings.HasSuffix(p.Name, "before") || p.Name == "until" || p.Name == "to" || p.Name == "end_date":
		return Upper
	case strings.HasSuffix(p.Name, "after") || p.Name == "since" || p.Name == "from" || p.Name == "start_date":
		return Lower
	}
	return NoEdge
}

// A Selector is another way to name the object of an id parameter.
// The pipeline looks the id up, and drops the selector.
type Selector struct {
	For    string // the id parameter
	Params Params // all are needed; the first tells that the selector is used
}

var selectors = [...]Selector{
	{For: "merge_request_iid", Params: Params{{Name: "source_branch", Local: true}}},
	{For: "job_id", Params: Params{{Name: "job_name", Local: true}, {Name: "pipeline_id", Type: Int, Local: true}}},
}

// Selectors returns the other ways to name the action's objects.
func (a *Action) Selectors() []Selector { return selectorsAmong(a.Params()) }

func selectorsAmong(own Params) (offered []Selector) {
	for _, s := range selectors {
		if own.Find(s.For) != nil && own.Find("project_id") != nil && own.Find(s.Params[0].Name) == nil {
			offered = append(offered, s)
		}
	}
	return offered
}

// selectorParams returns the parameters that selectors add to an action's own.
func selectorParams(own Params) (added Params) {
	for _, s := range selectorsAmong(own) {
		for _, p := range s.Params {
			if own.Find(p.Name) == nil {
				added = append(added, p)
			}
		}
	}
	return added
}
