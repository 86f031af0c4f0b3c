package catalog

var branchView = &View{
	Name: "branch", Plural: "branches",
	Row:    "name merged protected default web_url can_push developers_can_push developers_can_merge",
	Detail: "sha=commit.id commit_title=commit.title author=commit.author_name committed_date=commit.committed_date",
}

func branchRows() rows {
	const branches = "/projects/:project_id/repository/branches"
	return rows{
		read("list", "GET "+branches, "List a project's branches").shows(branchView).is(Everyday).common("search").then("get create protect"),
		read("get", "GET "+branches+"/:branch_name", "Get a branch and its last commit").shows(branchView).is(Everyday),
		write("create", "POST "+branches, "Create a branch").shows(branchView).is(Everyday).rename("branch=branch_name").words("new checkout"),
		destroy("delete", "DELETE "+branches+"/:branch_name", "Delete a branch").is(Everyday),
	}
}
