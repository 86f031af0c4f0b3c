package demo

import (
	"cmp"
	"net/http"
	"net/mail"
	"slices"
	"strings"
)

const (
	developerAccess  = 30
	maintainerAccess = 40
	ownerAccess      = 50
)

func roleName(level int) string {
	names := map[int]string{10: "Guest", 15: "Planner", 20: "Reporter", 30: "Developer", 40: "Maintainer", 50: "Owner"}
	return names[level]
}

func (g *GitLab) memberRoutes() {
	for _, owner := range []string{inProject, inGroup} {
		route := owner + "/members"
		g.list(route, func(c *call) []object { return c.owner.list(".members") })
		g.handle("POST "+route, addMembers)
		g.handle("GET "+route+"/{key}", func(c *call) any { return c.member() })
		g.handle("PUT "+route+"/{key}", func(c *call) any {
			c.require("access_level")
			return c.saveMember(c.member())
		})
		g.handle("DELETE "+route+"/{key}", func(c *call) any {
			c.owner.drop(".members", c.member())
			return nil
		})
		g.list(route+"/all", (*call).allMembers)
		g.handle("GET "+route+"/all/{key}", func(c *call) any {
			return must(c.allMembers(), "id", c.path("key"), "Member")
		})
		g.list(owner+"/invitations", func(c *call) []object { return c.owner.list(".invitations") })
		g.handle("POST "+owner+"/invitations", invite)
	}
	g.list(inProject+"/users", func(c *call) []object {
		return each(c.allMembers(), func(member object) object { return c.user(member.str("id")) })
	})
}

func (c *call) member() object { return must(c.owner.list(".members"), "id", c.path("key"), "Member") }

func (c *call) newMember(user object, level int) object {
	return user.without(".generated").set(object{"access_level": level, "expires_at": nil, "created_at": c.timestamp()})
}

// allMembers returns the members of the route's project or group, with those that it inherits.
func (c *call) allMembers() []object { return c.membersOf(c.owner) }

// membersOf returns each person once, with the highest role that they have there or above.
func (g *GitLab) membersOf(owner object) []object {
	members := slices.Clone(owner.list(".members"))
	for _, member := range gather(g.ancestors(owner), ".members") {
		i := slices.IndexFunc(members, holding("id", member.str("id")))
		switch {
		case i < 0:
			members = append(members, member)
		case member.num("access_level") > members[i].num("access_level"):
			members[i] = member
		}
	}
	return members
}

// roleProblem returns why a user cannot have the requested role here, or "". See app/models/member.rb.
func (c *call) roleProblem(user object) string {
	level := c.params.num("access_level")
	if roleName(level) == "" {
		return "is not included in the list"
	}
	for _, group := range c.ancestors(c.owner) {
		inherited := find(group.list(".members"), "id", user.str("id")).num("access_level")
		if inherited > level {
			return "should be greater than or equal to " + roleName(inherited) +
				" inherited membership from group " + group.str("name")
		}
	}
	return ""
}

func (c *call) saveMember(member object) object {
	problem := c.roleProblem(member)
	if problem != "" {
		panic(refuse(http.StatusBadRequest, object{"access_level": []string{problem}}))
	}
	member["access_level"] = c.params.num("access_level")
	if c.params.has("expires_at") {
		member["expires_at"] = orNull(c.param("expires_at"))
	}
	return member
}

// addMembers follows lib/api/members.rb. For one person a failure has a status of its own. For several,
// the answer is 201 either way, and its body tells: app/services/members/create_service.rb.
func addMembers(c *call) any {
	c.require("access_level")
	people := cmp.Or(c.param("user_id"), c.param("username"))
	if !strings.Contains(people, ",") {
		user := c.user(people)
		if find(c.owner.list(".members"), "id", user.str("id")) != nil {
			panic(refuse(http.StatusConflict, "Member already exists"))
		}
		return c.owner.add(".members", c.saveMember(c.newMember(user, 0)))
	}
	var problems []string
	for person := range strings.SplitSeq(people, ",") {
		user := find(c.root.list(".users"), "id username", person)
		problem := c.admit(user)
		if problem != "" {
			problems = append(problems, user.str("username")+": "+problem)
		}
	}
	if problems != nil {
		return object{"status": "error", "message": strings.Join(problems, " and ")}
	}
	return object{"status": "success"}
}

// admit adds one of several people or changes their role, and returns what was wrong. It skips an unknown user.
func (c *call) admit(user object) string {
	if user == nil {
		return ""
	}
	problem := c.roleProblem(user)
	if problem != "" {
		return "Access level " + problem
	}
	member := find(c.owner.list(".members"), "id", user.str("id"))
	if member == nil {
		member = c.owner.add(".members", c.newMember(user, 0))
	}
	c.saveMember(member)
	return ""
}

// invite answers 201 also to a failure, with a message for each person: app/services/members/invite_service.rb.
func invite(c *call) any {
	c.require("access_level")
	problems := object{}
	for _, id := range c.params.strs("user_id") {
		user := find(c.root.list(".users"), "id", id)
		problem := c.admit(user)
		if problem != "" {
			problems[user.str("username")] = problem
		}
	}
	for _, address := range c.params.strs("email") {
		_, err := mail.ParseAddress(address)
		if err != nil {
			problems[address] = "Invite email is invalid"
			continue
		}
		c.owner.remove(".invitations", "invite_email", address)
		c.owner.add(".invitations", object{
			"invite_email":    address,
			"access_level":    c.params.num("access_level"),
			"created_at":      c.timestamp(),
			"expires_at":      orNull(c.param("expires_at")),
			"created_by_name": c.actor["name"],
		})
	}
	if len(problems) > 0 {
		return object{"status": "error", "message": problems}
	}
	return object{"status": "success"}
}
