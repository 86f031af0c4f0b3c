package catalog

import "slices"

func auditEventRows() rows {
	view := &View{
		Name: "audit_event",
		Row: `id created_at event_name author=details.author_name entity=details.entity_path
			target=details.target_details change=details.custom_message|details.change|details.add|details.remove
			from=details.from to=details.to`,
		Detail: "author_id entity_type entity_id details",
	}
	family := func(level string, base Route, whose string) rows {
		return rows{
			read("list_"+level, "GET "+base+"/audit_events", "List "+whose+" audit events").takes(keyset).shows(view).
				common("created_after created_before").
				words("log trail compliance security who-changed changed-setting who-removed who-deleted who-added"),
			read("get_"+level, "GET "+base+"/audit_events/:audit_event_id", "Get one of "+whose+" audit events").
				shows(view),
		}
	}
	instance := family("instance", "", "the instance's")
	instance[0].optional("entity_type")
	return slices.Concat(
		family("project", "/projects/:project_id", "a project's"),
		family("group", "/groups/:group_id", "a group's"),
		instance,
	)
}
