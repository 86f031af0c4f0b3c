package catalog

import (
	"slices"
	"strings"
)

// An owner is a project or a group, for the families of rows that both have.
type owner struct {
	noun   string
	path   Route
	prefix string // of the names in some families, such as group_label_list
}

var (
	projectOwner = owner{"project", "/projects/:project_id", ""}
	groupOwner   = owner{"group", "/groups/:group_id", "group_"}
)

const (
	delayedDeletion = "GitLab usually keeps it for some days, during which restore brings it back; " +
		"permanently_remove with full_path ends that wait."
	delayedTransfer = "GitLab may finish the move in the background, so the answer can still show the old path."
)

// say puts the owner's noun in place of % in a summary.
func (o owner) say(summary string) string { return strings.ReplaceAll(summary, "%", o.noun) }

// either chooses what differs between the two owners.
func either[T any](o owner, project, group T) T {
	if o == projectOwner {
		return project
	}
	return group
}

// keeps drops all but the placeholders and the named parameters, for a row that uses a corner of a wide route.
func (a *Action) keeps(names string) *Action {
	return a.correct(names, func(params Params, names string) Params {
		return slices.DeleteFunc(
			params,
			func(p Param) bool { return !p.InPath && !slices.Contains(strings.Fields(names), p.Name) },
		)
	})
}

var (
	memberView = &View{
		Name: "member", Row: "id username name access_level role=access_level:role member_role.name state expires_at",
		Detail: "email membership_state created_by created_at:day web_url",
	}
	// Adding several users at once answers with a status and a message for each, not with a member.
	addedMemberView = &View{
		Name: "member",
		Row:  "id username name access_level role=access_level:role expires_at status message",
	}
	labelView = &View{
		Name: "label",
		Row: `id name color description priority archived:flag subscribed:flag open_issues_count closed_issues_count
			open_merge_requests_count`,
		Detail: "is_project_label",
	}
	milestoneView = &View{
		Name:   "milestone",
		Home:   "web_url",
		Row:    "id iid title state start_date due_date expired:flag web_url",
		Detail: "description:prose project_id group_id created_at:day updated_at:day",
	}
	burndownView  = &View{Name: "event"}
	boardListView = &View{
		Name: "list",
		Row: `id position list_type title label.name assignee milestone.title iteration.id max_issue_count:flag
			max_issue_weight:flag`,
	}
	boardView = &View{
		Name:   "board",
		Nested: map[string]*View{"list": boardListView},
		Row:    "id name milestone.title assignee labels weight",
		Detail: "hide_backlog_list:flag hide_closed_list:flag lists:list",
	}
	badgeView  = &View{Name: "badge", Row: "id name kind link_url image_url rendered_link_url rendered_image_url"}
	uploadView = &View{
		Name: "upload",
		Row:  "id filename size uploaded_by.username created_at:day markdown:code url full_path",
	}
)

func (o owner) sharedRows() rows {
	return slices.Concat(
		o.memberRows(),
		o.labelRows(),
		o.milestoneRows(),
		o.boardRows(),
		o.badgeRows(),
		o.fileRows(),
		onTier(
			either(o, Free, Premium),
			o.webhookRows(),
		),
		o.pushRuleRows(),
		o.approvalRuleRows(),
		o.serviceAccountRows(),
		o.relationRows(),
		clusterRows("cluster_", o.path+"/clusters", "/user", "a "+o.noun),
	)
}

func (o owner) memberRows() rows {
	members := o.path + "/members"
	name := o.prefix + "member_"
	return rows{
		read("members", "GET "+members+"/all", o.say("List a %'s members and roles, inherited ones included")).
			shows(memberView).
			covers("Inherited members are included.").
			is(Everyday).
			aka("member_list").
			aka("list_members").
			common("query").
			accepts("query=search").
			gates(Premium, "state").
			then(name + "add " + name + "edit").
			words("who access people team collaborators permissions owners maintainers team-member " +
				"who-has-access who-can-push who-belongs users-with-role"),
		read("members_direct", "GET "+members, o.say("List only the members added to the % itself")).shows(memberView).
			gates(Premium, "with_saml_identity"),
		read(name+"get", "GET "+members+"/:user_id", o.say("Get a direct member of a %")).shows(memberView),
		read(name+either(o, "inherited", "get_inherited"), "GET "+members+"/all/:user_id",
			o.say("Get a user's effective role in a %")).
			shows(memberView).
			words("permission access level what-role check-permission write-access has-access check-access"),
		destroy(name+"add", "POST "+members, o.say("Add a user to a % with a role")).shows(addedMemberView).
			is(Everyday).
			aka("add_member").
			without("invite_source").
			takes("member_role_id:int expires_at:date").
			anyOf("user_id username").
			common("expires_at").
			gates(Ultimate, "member_role_id").
			paramSince("17.5", "username", sentAs("user_id")).
			with(plannerRole).
			words("grant onboard give-access need-access invite-user"),
		destroy(name+"edit", "PUT "+members+"/:user_id", o.say("Change a % member's role or expiry")).shows(memberView).
			aka(name+"update").
			takes("expires_at:date").
			common("expires_at").
			gates(Ultimate, "member_role_id").
			with(plannerRole).
			words(`promote demote access level permission upgrade downgrade make-maintainer make-owner end-access
				expire-access extend`),
		destroy(name+either(o, "delete", "remove"), "DELETE "+members+"/:user_id", o.say("Remove a member from a %")).
			aka(name + either(o, "remove", "delete")).
			words("kick leave offboard left revoke-access remove-access contractor remove-user-from"),
	}
}

func (o owner) labelRows() rows {
	labels := o.path + "/labels"
	name := o.prefix + "label_"
	label := labels + "/:label_id"
	named := func(a *Action) *Action { return a.takes("label_id").accepts("label_id=label,label_name") }
	all := rows{
		read(name+"list", "GET "+labels, o.say("List a %'s labels")).
			paramSince("18.10", "archived=true", filteredBy("archived")).
			paramSince("18.10", "archived=false", filteredBy("not archived")).
			shows(labelView).
			is(Everyday).
			aka("labels").
			common("search with_counts").
			then(name + "create").
			words("available"),
		named(read(name+"get", "GET "+label, o.say("Get a % label by name or id"))).shows(labelView),
		write(name+"create", "POST "+labels, o.say("Create a % label")).
			shows(labelView).
			is(Everyday).
			paramSince("18.3", "archived=true").
			common("description").
			hint("color is #RRGGBB or a CSS colour name.").
			words("scoped color"),
		named(write(name+"update", "PUT "+label, o.say("Rename, recolour or archive a % label"))).
			shows(labelView).
			aka(name+"edit").
			common("new_name color description").
			paramSince("18.3", "archived=true").
			words("color description red green blue"),
		named(destroy(name+"delete", "DELETE "+label, o.say("Delete a % label"))),
		named(write(name+"subscribe", "POST "+label+"/subscribe", o.say("Get notified about a % label"))).
			shows(labelView).
			accepts("label_id=name").
			words("watch follow"),
		named(write(name+"unsubscribe", "POST "+label+"/unsubscribe", o.say("Stop notifications about a % label"))).
			shows(labelView).
			accepts("label_id=name"),
	}
	if o == projectOwner {
		all = append(
			all,
			named(destroy("label_promote", "PUT "+label+"/promote",
				"Turn a project label into a group label, for good")).
				shows(labelView).
				words("whole"),
		)
	}
	return all
}

func (o owner) milestoneRows() rows {
	milestones := o.path + "/milestones"
	name := o.prefix + "milestone_"
	milestone := milestones + "/:milestone_id"
	one := func(a *Action) *Action {
		return a.
			takes("milestone_id:int").
			optional("milestone_id").
			local("milestone_iid:int milestone_title").
			accepts("milestone_title=milestone").
			anyOf("milestone_iid milestone_title milestone_id").
			is(OwnMilestone).
			via("milestone")
	}
	const byTitle = "milestone_title=title"
	all := rows{
		read(name+"list", "GET "+milestones, o.say("List a %'s milestones")).shows(milestoneView).is(Everyday).
			aka("milestones").
			without("include_ancestors").
			rename("include_parent_milestones=include_ancestors"). // every version takes the older name
			with(milestoneFilters).
			ignores("iids", notWith("include_ancestors=true")).
			with(either(o, unchanged, groupMilestoneFilters)).
			common("state search include_ancestors").
			words("sprints due roadmap upcoming active").
			then(name + "issues " + name + "create"),
		one(read(name+"get", "GET "+milestone, o.say("Get a % milestone"))).
			shows(milestoneView).
			accepts(byTitle).
			then(name + "issues " + name + "merge_requests").
			words("due details"),
		write(name+"create", "POST "+milestones, o.say("Create a % milestone")).shows(milestoneView).is(Everyday).
			common("due_date start_date description").
			words("sprint due"),
		one(write(name+"update", "PUT "+milestone, o.say("Change, close or reopen a % milestone"))).
			shows(milestoneView).
			common("title due_date state_event").
			aka(name+"close", "state_event=close").
			aka(name+"reopen", "state_event=activate").
			words("deadline rename extend postpone due-date finished complete"),
		one(destroy(name+"delete", "DELETE "+milestone, o.say("Delete a % milestone"))).accepts(byTitle),
		one(read(name+"issues", "GET "+milestone+"/issues", o.say("List the issues in a % milestone"))).
			shows(either(o, issueView, issueAnywhereView)).
			accepts(byTitle).
			words("progress remaining left open planned"),
		one(read(name+"merge_requests", "GET "+milestone+"/merge_requests",
			o.say("List the merge requests in a % milestone"))).
			shows(either(o, mergeRequestView, mergeRequestAnywhereView)).
			accepts(byTitle),
		one(read(name+"burndown", "GET "+milestone+"/burndown_events",
			o.say("List the events behind a % milestone's burndown chart"))).
			shows(burndownView).
			tier(Premium).
			takes("page:int per_page:int").
			accepts(byTitle).
			words("progress"),
	}
	if o == projectOwner {
		all = append(
			all,
			one(destroy("milestone_promote", "POST "+milestone+"/promote",
				"Turn a project milestone into a group milestone, for good")).
				accepts(byTitle),
		)
	}
	return all
}

func (o owner) boardRows() rows {
	boards := o.path + "/boards"
	name := o.prefix + "board_"
	board := boards + "/:board_id"
	column := func(verb string) string { return either(o, "board_list_"+verb, name+verb+"_list") }
	return rows{
		read(name+"list", "GET "+boards, o.say("List a %'s issue boards")).shows(boardView).words("kanban"),
		read(name+"get", "GET "+board, o.say("Get a %'s issue board with its columns")).shows(boardView).
			words("kanban"),
		write(name+"create", "POST "+boards, o.say("Create an issue board in a %")).shows(boardView).
			tier(either(o, Free, Premium)).
			words("kanban"),
		write(name+"update", "PUT "+board, o.say("Rename a %'s issue board or change its scope")).shows(boardView).
			common("name").
			gates(Premium, "assignee_id milestone_id labels weight"),
		destroy(name+"delete", "DELETE "+board, o.say("Delete a %'s issue board")).tier(either(o, Free, Premium)),
		read(name+either(o, "list_list", "list_lists"), "GET "+board+"/lists",
			o.say("List the columns of a %'s board")).
			shows(boardListView).
			words("lanes"),
		read(column("get"), "GET "+board+"/lists/:list_id", o.say("Get one column of a %'s board")).
			shows(boardListView),
		write(column("create"), "POST "+board+"/lists", o.say("Add a column to a %'s board")).
			shows(boardListView).
			takes("status_id:int").
			anyOf("label_id assignee_id milestone_id iteration_id status_id").
			gates(Premium, "assignee_id milestone_id iteration_id status_id").
			words("lane"),
		write(column("update"), "PUT "+board+"/lists/:list_id", o.say("Move a column of a %'s board")).
			shows(boardListView).
			words("reorder"),
		destroy(column("delete"), "DELETE "+board+"/lists/:list_id", o.say("Remove a column from a %'s board")),
	}
}

func (o owner) badgeRows() rows {
	badges := o.path + "/badges"
	return rows{
		read("badge_list", "GET "+badges, o.say("List a %'s badges")).shows(badgeView).words("shields status"),
		read("badge_get", "GET "+badges+"/:badge_id", o.say("Get a % badge")).shows(badgeView),
		write("badge_add", "POST "+badges, o.say("Add a badge to a %")).shows(badgeView).common("name").
			words("shield coverage build pipeline"),
		write("badge_edit", "PUT "+badges+"/:badge_id", o.say("Change a % badge")).shows(badgeView).
			common("name link_url image_url"),
		destroy("badge_delete", "DELETE "+badges+"/:badge_id", o.say("Remove a % badge")),
		read("badge_preview", "GET "+badges+"/render", o.say("Fill in the placeholders of a % badge's URLs")).
			shows(badgeView),
	}
}

func (o owner) fileRows() rows {
	uploads := o.path + "/uploads"
	name := o.prefix + "upload"
	return rows{
		write(name, "POST "+uploads, o.say("Upload a file to a %, to link in Markdown")).
			with(either(o, unchanged, since("19.0"))).
			shows(uploadView).
			hint("Put the returned markdown in a description or comment.").
			words("attach attachment image screenshot embed"),
		read(name+"_get", "GET "+uploads+"/:secret/:filename", o.say("View an image or file attached in a %")).
			or("GET "+uploads+"/:upload_id").
			is(Download).
			aka(name+"_download").
			hint("url takes the /uploads/... link as it stands in a description or comment.").
			since("17.2").
			paramSince("17.4", "secret").
			words("attachment screenshot picture download issue comment look"),
		read(name+"_list", "GET "+uploads, o.say("List the files attached in a %")).
			shows(uploadView).
			since("17.2").
			newestFirst("created_at").
			words("attachments uploads"),
		destroy(name+either(o, "_delete", "_delete_by_id"), "DELETE "+uploads+"/:upload_id",
			o.say("Delete a %'s attachment by id")).
			since("17.2"),
		destroy(name+"_delete_by_secret", "DELETE "+uploads+"/:secret/:filename",
			o.say("Delete a %'s attachment by the parts of its link")).
			since("17.4"),
		write("upload_avatar", "PUT "+o.path, o.say("Set a %'s avatar")).shows(avatarOwnerView).keeps("avatar").
			requires("avatar").
			words("logo icon picture"),
		read("download_avatar", "GET "+o.path+"/avatar", o.say("View a %'s avatar")).
			with(either(o, since("16.9"), unchanged)).
			is(Download).
			words("logo icon picture"),
	}
}

var avatarOwnerView = &View{Name: "avatar", Row: "id name avatar_url web_url"}

func plannerRole(a *Action) *Action { return a.paramSince("17.7", "access_level=15") }

func unchanged(a *Action) *Action { return a }

// since is the modifier of that name, for a row whose version depends on its owner.
func since(version string) func(*Action) *Action {
	return func(a *Action) *Action { return a.since(version) }
}

// milestoneFilters are missing from GitLab's description: since 16.7 its route hands every parameter to the finder.
func milestoneFilters(a *Action) *Action {
	return a.
		takes("search_title containing_date:date start_date:date end_date:date").
		paramSince("16.7", "search_title", filteredBy("title ~ $value")).
		paramSince("16.7", "containing_date", filteredBy("start_date <= $value and due_date >= $value")).
		ignores("start_date", filteredBy("due_date >= $value")). // GitLab drops one end of a period that comes alone
		ignores("end_date", filteredBy("start_date <= $value"))
}

func groupMilestoneFilters(a *Action) *Action { return a.paramSince("16.7", "include_descendants") }
