package demo

import (
	"cmp"
	"net/http"
)

// issueLinkRoutes follows lib/api/issue_links.rb. Both issues hold a link, and each sees it from its own end.
func (g *GitLab) issueLinkRoutes() {
	const links = inIssue + "/links"
	g.handle("GET "+links, func(c *call) any {
		c.signedIn()
		return each(c.owner.list(".links"), func(link object) object { return linkedIssue(link, c.owner) })
	})
	g.handle("POST "+links, linkIssues)
	g.handle("GET "+links+"/{key}", func(c *call) any {
		return shownLink(must(c.owner.list(".links"), "id", c.path("key"), "Issue Link"))
	})
	g.handle("DELETE "+links+"/{key}", func(c *call) any {
		link := must(c.owner.list(".links"), "id", c.path("key"), "Issue Link")
		link.obj("source").remove(".links", "id", link.str("id"))
		link.obj("target").remove(".links", "id", link.str("id"))
		return shownLink(link)
	})
}

func linkIssues(c *call) any {
	c.require("target_project_id target_issue_iid")
	project := must(c.root.list(".projects"), "id path_with_namespace", c.param("target_project_id"), "Project")
	target := must(project.list(".issues"), "iid", c.param("target_issue_iid"), "Issue")
	kind := cmp.Or(c.param("link_type"), "relates_to")
	if oppositeLink(kind) == "" {
		panic(invalid("link_type does not have a valid value"))
	}
	if target.same(c.owner) {
		panic(refuse(http.StatusUnprocessableEntity, "An issue cannot be related to itself"))
	}
	for _, link := range c.owner.list(".links") {
		if linkedIssue(link, c.owner).num("id") == target.num("id") {
			panic(refuse(http.StatusConflict, "Issue(s) already assigned"))
		}
	}
	link := object{"id": c.nextID("Issue Link"), "source": c.owner, "target": target, "type": kind, "at": c.timestamp()}
	c.owner.add(".links", link)
	target.add(".links", link)
	return shownLink(link)
}

func oppositeLink(kind string) string {
	return map[string]string{"relates_to": "relates_to", "blocks": "is_blocked_by", "is_blocked_by": "blocks"}[kind]
}

// linkedIssue is lib/api/entities/related_issue.rb: the issue at the other end.
func linkedIssue(link, from object) object {
	other := link.obj("target")
	kind := link.str("type")
	if other.same(from) {
		other = link.obj("source")
		kind = oppositeLink(kind)
	}
	return other.without("subscribed").with(object{
		"issue_link_id":   link["id"],
		"link_type":       kind,
		"link_created_at": link["at"],
		"link_updated_at": link["at"],
	})
}

func shownLink(link object) object {
	return object{
		"id":           link["id"],
		"source_issue": basicIssue(link.obj("source")),
		"target_issue": basicIssue(link.obj("target")),
		"link_type":    link["type"],
	}
}
