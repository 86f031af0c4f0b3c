package catalog

import "slices"

var ciVariableView = &View{
	Name: "variable",
	Row:  "key value environment_scope variable_type protected masked hidden:flag raw:flag description",
}

const instanceCI = "/admin/ci"

func ciVariableRows() rows {
	return slices.Concat(
		scopedByEnvironment(ownedVariableRows("", "/projects/:project_id", "a project's", Everyday)),
		groupScopeHistory(scopedByEnvironment(ownedVariableRows("group_", "/groups/:group_id", "a group's", 0))),
		ownedVariableRows("instance_", instanceCI, "the instance's", 0),
	)
}

func ownedVariableRows(prefix string, base Route, whose string, traits Trait) rows {
	const words = "secret env environment"
	all := base + "/variables"
	one := base + "/variables/:key"
	described := "16.2"
	if base == instanceCI {
		described = "16.8"
	}
	return rows{
		read(prefix+"list", "GET "+all, "List "+whose+" CI/CD variables").shows(ciVariableView).is(traits).
			fieldSince(described, "description").
			fieldSince("17.4", "hidden").
			words(words),
		read(prefix+"get", "GET "+one, "Get one of "+whose+" CI/CD variables").shows(ciVariableView).is(traits).
			accepts("key=name").
			fieldSince(described, "description").
			fieldSince("17.4", "hidden").
			words(words + " value"),
		write(prefix+"create", "POST "+all, "Add to "+whose+" CI/CD variables").
			shows(ciVariableView).
			is(traits).
			accepts("key=name").
			takes("value:text!").
			common("masked protected").
			paramSince(described, "description").
			words(words + " set store save password credential"),
		write(prefix+"update", "PUT "+one, "Change one of "+whose+" CI/CD variables").
			shows(ciVariableView).
			is(traits).
			accepts("key=name").
			common("value masked protected").
			paramSince(described, "description").
			words(words + " mask protect rotate new-value"),
		destroy(prefix+"delete", "DELETE "+one, "Delete one of "+whose+" CI/CD variables").
			is(traits).
			accepts("key=name").
			words(words),
	}
}

// scopedByEnvironment lets a caller choose among variables that share a key.
func scopedByEnvironment(family rows) rows {
	const filter = "filter:{environment_scope}"
	get := family[1]
	create := family[2]
	update := family[3]
	remove := family[4]
	create.common("environment_scope").paramSince("17.4", "masked_and_hidden=true")
	update.
		takes(filter).
		common("filter").
		hint("filter.environment_scope picks among variables that share a key; environment_scope moves the variable.")
	for _, a := range (rows{get, remove}) {
		a.
			takes(filter).
			local("environment_scope").
			common("environment_scope").
			via("variable_scope")
	}
	return family
}

// groupScopeHistory keeps an older GitLab, which ignores the filter, from taking any variable with that key.
func groupScopeHistory(family rows) rows {
	const hook = "group_variable_scope"
	rowNamed(family, "group_get").paramSince("16.9", "filter environment_scope", inHook()).via(hook)
	rowNamed(family, "group_update").paramSince("16.9", "filter", inHook()).via(hook)
	rowNamed(family, "group_delete").paramSince("16.9", "filter environment_scope", inHook()).via(hook)
	return family
}
