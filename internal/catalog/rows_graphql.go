package catalog

// These are the GraphQL rows of domains that are otherwise REST.

func groupHierarchyRows() rows {
	const children = "GET /groups/:group_id/"
	group := &View{
		Name: "group",
		Row:  "id full_path name description visibility parent_id=parent.id|parent_id web_url",
		Home: "full_path",
	}
	return rows{
		read("list_groups", "GQL listGroups", "Browse groups and subgroups, level by level").
			root("groups").
			via("list_groups").
			shows(group).
			is(Everyday|OwnTool).
			without("top_level_only all_available").
			rename("parent_path=parent_id visibility_level=visibility").
			accepts("parent_id=group_id,parent").
			common("parent_id search visibility include_subgroups first after").
			hint("Without parent_id: your top-level groups, or with search your groups at any depth.").
			then("get projects").
			naming(Group, "parent_id").
			asTool("list_groups").
			words("hierarchy tree organization navigate structure"),
		read("rest_groups", children+"subgroups", "List subgroups, or the caller's groups").or("GET /groups").
			shows(group).
			is(Step),
		read("rest_descendants", children+"descendant_groups", "List subgroups at any depth").shows(group).is(Step),
	}
}

var branchRuleView = &View{
	Name: "rule",
	Row: `name is_default:flag is_protected matching_branches_count
		push=branch_protection.push_access_levels.access_level_description
		merge=branch_protection.merge_access_levels.access_level_description
		allow_force_push=branch_protection.allow_force_push
		code_owner_approval_required=branch_protection.code_owner_approval_required approval_rules:all
		external_status_checks:all`,
	Nested: map[string]*View{"all": {Name: "item"}},
}

func branchRuleRow() *Action {
	return read("rule_list", "GQL listBranchRules", "List branch rules with their protection and approvals").
		root("project.branchRules").
		shows(branchRuleView).
		words("rulesets overview")
}

func targetBranchRuleRows() rows {
	rule := &View{Name: "rule", Row: "id name target_branch created_at:day"}
	return onTier(Premium, rows{
		read("target_branch_rule_list", "GQL listTargetBranchRules",
			"List the rules that pick a merge request's target branch").
			root("project.targetBranchRules").
			shows(rule),
		write("target_branch_rule_create", "GQL createTargetBranchRule",
			"Send branches that match a pattern to a target branch").
			root("projectTargetBranchRuleCreate.targetBranchRule").
			shows(rule).
			hint("name is the pattern, such as feature/*.").
			words("default automatically"),
		destroy("target_branch_rule_delete", "GQL deleteTargetBranchRule", "Delete a target branch rule").
			local("project_id:path").
			via("rule_of_project"),
	})
}

func terraformStateReadRows() rows {
	state := &View{
		Name: "state",
		Row:  "name serial=latest_version.serial locked_by=locked_by_user.username locked_at updated_at deleted_at",
		Detail: `created_at updated_by=latest_version.created_by_user.username job_id=latest_version.job.id
			download_path=latest_version.download_path`,
	}
	return rows{
		read("terraform_state_list", "GQL listTerraformStates", "List a project's Terraform states").
			root("project.terraformStates").
			shows(state).
			words("opentofu infrastructure tfstate"),
		read("terraform_state_get", "GQL getTerraformState", "See a Terraform state's serial and lock").
			root("project.terraformState").
			shows(state).
			words("opentofu"),
	}
}

func graphQLQueryRow() *Action {
	return read("graphql_query", composed, "Run a GraphQL query for what no action covers").
		local("query! variables:{} operation_name").
		common("variables").
		via("graphql_query").
		aka("graphql").
		hint("Queries only, of at most 10,000 characters. Secrets and every field named value are masked.").
		words("raw custom api gql arbitrary")
}
