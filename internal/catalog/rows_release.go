package catalog

import "slices"

var (
	releaseLinkView = &View{Name: "link", Row: "id name url link_type", Detail: "direct_asset_url"}
	releaseView     = &View{
		Name: "release",
		Row: "tag_name name author released_at:day upcoming_release:flag " +
			"milestones=milestones.title web_url=_links.self",
		Detail: "released_at sha=commit.id links=assets.links:link sources=assets.sources.url " +
			"evidences=evidences.filepath description:prose description_html:prose",
		Nested: map[string]*View{"link": releaseLinkView},
	}
)

func releaseRows() rows {
	const (
		releases = "/projects/:project_id/releases"
		release  = releases + "/:tag_name"
		links    = release + "/assets/links"
		link     = "[{name! url! direct_asset_path link_type:(other|runbook|image|package)}]"
	)
	return slices.Concat(rows{releaseNotesWorkflow()}, rows{
		read("list", "GET "+releases, "List a project's releases").
			shows(releaseView).
			is(Everyday).
			newestFirst("released_at").
			words("versions history").
			then("get create"),
		read("get", "GET "+release, "Get a release with its notes and assets").
			shows(releaseView).
			is(Everyday).
			words("details changelog"),
		read("get_latest", "GET "+releases+"/permalink/latest", "Get a project's newest release").
			declares("").
			shows(releaseView).
			is(Everyday).
			aka("latest").
			words("current last version recent newest"),
		write("create", "POST "+releases, "Publish a release, creating its tag if needed").
			shows(releaseView).
			is(Everyday).
			takes("milestone_ids:[int] assets:{links:" + link + "}").
			accepts("description=body,notes name=title").
			common("name description ref milestones").
			via("release_ref").
			words("cut ship version tag-release").
			hint("A tag that does not exist yet needs ref."),
		write("update", "PUT "+release, "Edit a release's name, notes or date").
			shows(releaseView).
			takes("milestone_ids:[int]").
			accepts("description=body,notes name=title").
			common("name description").
			words("description"),
		destroy("delete", "DELETE "+release, "Delete a release and keep its tag").shows(releaseView),
		write("evidence_collect", "POST "+release+"/evidence", "Collect a new evidence snapshot for a release").
			tier(Premium).
			words("audit"),
		read("link_list", "GET "+links, "List a release's asset links").
			shows(releaseLinkView).
			words("downloads binaries files"),
		read("link_get", "GET "+links+"/:link_id", "Get one asset link of a release").shows(releaseLinkView),
		write("link_create", "POST "+links, "Add an asset link to a release").
			shows(releaseLinkView).
			common("link_type").
			words("attach download binary"),
		write("link_create_batch", composed, "Add several asset links to a release").
			local("project_id:id! tag_name! links:" + link + "!").
			via("release_links").
			shows(&View{Name: "link", Row: releaseLinkView.Row + " error"}),
		write("link_update", "PUT "+links+"/:link_id", "Change a release's asset link").
			shows(releaseLinkView).
			common("name url").
			via("keep_link_type"),
		destroy("link_delete", "DELETE "+links+"/:link_id", "Remove an asset link from a release").
			shows(releaseLinkView),
	})
}
