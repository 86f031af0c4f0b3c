package demo

// protectionRoutes follows lib/api/protected_branches.rb without a licence: a role can be chosen when a rule is
// made, and a change takes allow_force_push alone.
func (g *GitLab) protectionRoutes() {
	branches := collection{
		noun:     "Protected Branch",
		keys:     "name",
		unique:   "name",
		required: "name",
		lacks:    "created_at updated_at",
		fields:   `{"name":"", "allow_force_push":false}`,
		created: func(c *call, rule object) {
			c.allow(rule, "push")
			c.allow(rule, "merge")
		},
	}
	g.collect(branches, inProject+"/protected_branches")
	g.handle("PATCH "+inProject+"/protected_branches/{key}", func(c *call) any {
		return branches.update(c, branches.item(c, ".protected_branches"))
	})
	g.collect(collection{
		noun:     "Protected Tag",
		keys:     "name",
		unique:   "name",
		required: "name",
		lacks:    "id created_at updated_at",
		fields:   `{"name":""}`,
		created:  func(c *call, rule object) { c.allow(rule, "create") },
	}, inProject+"/protected_tags")
}

// allow gives a right to the role that the request names, by default to maintainers.
func (c *call) allow(rule object, right string) {
	roles := map[int]string{0: "No one", developerAccess: "Developers + Maintainers", maintainerAccess: "Maintainers"}
	level := maintainerAccess
	if c.params.has(right + "_access_level") {
		level = c.params.num(right + "_access_level")
	}
	rule.add(right+"_access_levels", object{
		"id":                       c.nextID("Access Level"),
		"access_level":             level,
		"access_level_description": roles[level],
	})
}
