package catalog

import "slices"

// What one entry of allowed_to_push and its like may hold.
const refGrants = ":[{user_id:int group_id:int deploy_key_id:int member_role_id:int access_level:int " +
	"id:int _destroy:bool}] "

var (
	branchView = &View{
		Name:   "branch",
		Plural: "branches",
		Row: "name merged protected default date=commit.committed_date:day web_url " +
			"can_push developers_can_push developers_can_merge",
		Detail: "sha=commit.id commit_title=commit.title author=commit.author_name date=commit.committed_date",
	}
	refGrantViews = map[string]*View{
		"grant": {Name: "grant", Row: "id access_level who=access_level_description user_id group_id deploy_key_id"},
	}
	protectedBranchView = &View{
		Name:   "protected_branch",
		Plural: "protected_branches",
		Nested: refGrantViews,
		Row: "name allow_force_push code_owner_approval_required inherited:flag " +
			"push_access_levels:grant merge_access_levels:grant unprotect_access_levels:grant",
	}
)

func tokenPaging(a *Action) *Action { return a.takes("pagination:(keyset)").via("token_paging") }

func branchRows() rows {
	const branches = repositoryPath + "/branches"
	return slices.Concat(rows{
		read("list", "GET "+branches, "List a project's branches").
			shows(branchView).
			is(Everyday).
			with(tokenPaging).
			common("search sort").
			then("get create protect").
			via("first_ref_page").
			words("stale active merged old all find-branch"),
		read("get", "GET "+branches+"/:branch_name", "Get a branch and its last commit").
			shows(branchView).
			is(Everyday).
			then("repository.commit_list").
			words("exists head tip"),
		write("create", "POST "+branches, "Create a branch").
			shows(&View{Name: "branch", Row: "name sha=commit.id protected web_url"}).
			is(Everyday).
			rename("branch=branch_name").
			accepts("branch_name=name ref=from,start_branch").
			then("repository.commit_create merge_request.create").
			words("checkout cut start branch-off from-tag from-commit off-tag new-branch based"),
		destroy("delete", "DELETE "+branches+"/:branch_name", "Delete a branch").is(Everyday).words("remote"),
		destroy("delete_merged", "DELETE "+repositoryPath+"/merged_branches",
			"Delete every merged, unprotected branch").
			words("prune stale old merged-branch"),
		branchRuleRow(),
	}, projectProtectedBranchRows())
}

// projectProtectedBranchRows can change a rule's roles on Free too, where groups have no such rules.
func projectProtectedBranchRows() rows {
	const roles = "int(0|30|40|60)"
	family := protectedBranchFamily("list_protected", "get_protected", "protect", "update_protected", "unprotect",
		"/projects/:project_id", "a project")
	for _, a := range family {
		switch a.Name {
		case "protect":
			a.via("new_protection")
		case "update_protected":
			a.local("push_access_level:"+roles+" merge_access_level:"+roles).
				gates(Free, "allowed_to_merge").
				common("push_access_level merge_access_level").
				via("protection_roles").
				hint("push_access_level and merge_access_level set the role on every tier. " +
					"An entry of allowed_to_push or allowed_to_merge is removed by its id with _destroy.")
		}
	}
	return family
}

// protectedBranchFamily takes each row's name, as projects and groups spell them differently.
func protectedBranchFamily(list, get, protect, update, unprotect string, base Route, noun string) rows {
	const grants = "allowed_to_push" + refGrants + "allowed_to_merge" + refGrants + "allowed_to_unprotect" + refGrants
	const paid = "allowed_to_merge allowed_to_unprotect code_owner_approval_required"
	all := base + "/protected_branches"
	one := all + "/:branch_name"
	return rows{
		read(list, "GET "+all, "List the protected branches of "+noun).
			shows(protectedBranchView).
			words("protection rules"),
		read(get, "GET "+one, "See who may push and merge to a protected branch of "+noun).
			shows(protectedBranchView).
			words("protection rule allowed"),
		write(protect, "POST "+all, "Protect a branch or wildcard in "+noun).
			shows(protectedBranchView).
			rename("name=branch_name").
			takes(grants).
			gates(Premium, paid).
			common("push_access_level merge_access_level allow_force_push").
			confirmIf("allow_force_push").
			words("lock restrict protection rule prevent forbid only maintainers " +
				"force-push direct-push allowed-push nobody"),
		destroy(update, "PATCH "+one, "Change a branch's protection in "+noun).
			shows(protectedBranchView).
			takes(grants).
			gates(Premium, paid).
			common("allow_force_push allowed_to_push allowed_to_merge").
			hint("An entry is removed by its id with _destroy.").
			words("allow force-push code-owner rule let developers merge"),
		destroy(unprotect, "DELETE "+one, "Lift a branch's protection in "+noun).words("unlock allow"),
	}
}
