package catalog

func bulkUpdateWorkflow() *Action {
	outcome := &View{
		Name:   "outcome",
		Row:    "updated failed unknown:flag not_tried issues:issue",
		Nested: map[string]*View{"issue": {Name: "issue", Row: "iid outcome state labels assignees error"}},
	}
	return write("bulk_update", composed, "Label, assign or close many issues at once").via("bulk_update").
		takes(`project_id:id! issue_iids:[int]! add_labels:[string] remove_labels:[string] labels:[string]
			state_event:(close|reopen) assignee_ids:[int] milestone_id:int due_date:date
			confidential:bool discussion_locked:bool weight:int`).
		gates(Premium, "weight").
		accepts("issue_iids=iids").
		common("add_labels remove_labels state_event assignee_ids milestone_id").
		words("batch multiple several mass triage every these all-issue one-go").
		shows(outcome).
		is(Edits)
}
