package catalog

// paged is what the description lacks on some lists that GitLab does page.
const paged = "page:int per_page:int"

// keyset is what it lacks on the lists that can be paged past GitLab's limit on offsets.
const keyset = "pagination:(offset|keyset)"

var timeStatsView = &View{
	Name: "time_stats",
	Row:  "time_estimate total_time_spent human_time_estimate human_total_time_spent",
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
		write("create_todo", "POST "+base+"/todo", "Put "+noun+" on my to-do list").words("remind bookmark later").
			shows(&View{Name: "todo", Row: "id state action_name title=target.title target_url"}),
		read("participants", "GET "+base+"/participants", "List the people involved in "+noun).
			shows(&View{Name: "participant", Row: "id username name state"}).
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
