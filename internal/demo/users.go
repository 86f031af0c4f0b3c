package demo

func (g *GitLab) user(idOrName string) object {
	return must(g.root.list(".users"), "id username", idOrName, "User")
}

func (g *GitLab) newUser(id int, username, name string) object {
	return g.root.add(".users", object{
		"id":         id,
		"username":   username,
		"name":       name,
		"state":      "active",
		"locked":     false,
		"avatar_url": nil,
		"web_url":    URL + "/" + username,
		".joined":    g.timestamp(),
	})
}

func email(user object) string { return user.str("username") + "@example.com" }

func profile(user object) object {
	return user.with(object{
		"bio":          "A sample account of the demo.",
		"bot":          false,
		"created_at":   user[".joined"],
		"public_email": email(user),
	})
}

func (g *GitLab) userRoutes() {
	g.newUser(1, "demo-user", "Demo User")
	g.newUser(2, "demo-reviewer", "Demo Reviewer")
	g.newUser(3, "demo-maintainer", "Demo Maintainer")
	g.newUser(42, "demo-developer", "Demo Developer")

	g.list("/users", func(c *call) []object { return c.root.list(".users") })
	g.handle("GET /users/{user}", func(c *call) any { return profile(c.owner) })
	g.handle("GET /user", func(c *call) any {
		return profile(c.signedIn()).set(object{
			"email":              email(c.actor),
			"can_create_group":   true,
			"can_create_project": true,
			"two_factor_enabled": false,
		})
	})
	g.handle("GET /version", metadata)
	g.handle("GET /metadata", metadata)
	g.handle("GET /license", func(*call) any { panic(noSuchRoute()) })
}

func metadata(c *call) any {
	c.signedIn()
	return object{
		"version":    c.version + ".0-demo",
		"revision":   "sample-data",
		"enterprise": false,
		"kas":        object{"enabled": false},
	}
}
