package catalog

func serverRows() rows {
	view := &View{
		Name: "server",
		Row: `status gitlab_url gitlab_version=version revision enterprise authenticated username tier scopes
			token_expires_at response_time_ms error`,
	}
	return rows{
		read("status", "GET /metadata", "Show GitLab's version, who I am and the token's scopes").via("server_status").
			shows(view).
			words("instance edition tier diagnostics connected"),
		read("health_check", "GET /metadata", "Check that GitLab answers and accepts the token").via("server_status").
			shows(view).
			words("ping connection connectivity reachable up down alive working reach outage responding"),
	}
}
