package catalog

const (
	// keyset is what the description lacks on the lists that can be paged past GitLab's limit on offsets.
	keyset = "pagination:(offset|keyset)"
	// textEdit changes part of a description or page.
	textEdit = "old_text new_text:text append"
)

var timeStatsView = &View{
	Name: "time_stats",
	Row:  "time_estimate total_time_spent human_time_estimate human_total_time_spent",
}

// partlyEditable lets the update of an issue or merge request change part of its description or assignees.
func partlyEditable(update *Action) *Action {
	return update.via("edit_issuable").
		local(textEdit).
		local("add_assignees:[int] remove_assignees:[int]").
		accepts("add_assignees=add_assignee_ids remove_assignees=remove_assignee_ids").
		naming(User, "add_assignees remove_assignees")
}

// issuableFamily holds what issues and merge requests have in common: following them, and time tracking.
func issuableFamily(base Route, noun string, view *View) rows {
	const duration = "duration is written like 1h30m or 2d."
	return rows{
		write("subscribe", "POST "+base+"/subscribe", "Get notifications about "+noun).
			shows(view).
			words("watch follow notify updates posted informed"),
		write("unsubscribe", "POST "+base+"/unsubscribe", "Stop notifications about "+noun).
			shows(view).
			words("unwatch unfollow mute emails"),
		write("create_todo", "POST "+base+"/todo", "Put "+noun+" on my to-do list").
			shows(&View{Name: "todo", Row: "id state action_name title=target.title target_url"}).
			words("remind bookmark later"),
		read("participants", "GET "+base+"/participants", "List the people involved in "+noun).
			shows(&View{Name: "participant", Row: "id username name state"}).
			paged().
			words("who involved taking-part conversation"),
		read("time_stats_get", "GET "+base+"/time_stats", "Get the estimated and spent time of "+noun).
			shows(timeStatsView).
			words("tracking hours logged how-much"),
		write("time_estimate_set", "POST "+base+"/time_estimate", "Estimate the time for "+noun).
			shows(timeStatsView).
			hint(duration).
			words("tracking hours take expect guess"),
		write("time_estimate_reset", "POST "+base+"/reset_time_estimate", "Clear the time estimate of "+noun).
			shows(timeStatsView).
			words("remove"),
		write("spent_time_add", "POST "+base+"/add_spent_time", "Log time spent on "+noun).
			shows(timeStatsView).
			takes("summary").
			hint(duration).
			words("tracking hours worked timelog record book track"),
		write("spent_time_reset", "POST "+base+"/reset_spent_time", "Set the time spent on "+noun+" to zero").
			shows(timeStatsView).
			words("clear logged wipe-time"),
	}
}
