package catalog

func securityScanProfileRows() rows {
	targets := func(a *Action) *Action {
		return a.
			takes("profile_id:id<Security::ScanProfile>!").
			accepts("profile_id=security_scan_profile_id").
			anyOf("project_ids group_ids").
			hint("A built-in profile's id is its scan type, such as secret_detection.")
	}
	return rows{
		read("list", "GQL listScanProfiles", "List the scan profiles that a group can use").
			root("group.availableSecurityScanProfiles").
			shows(&View{Name: "profile"}).
			then("attach"),
		read("list_project_statuses", "GQL listScanProfileStatuses", "See how a project's scan profiles are doing").
			root("project.scanProfileStatuses").
			shows(&View{
				Name: "profile",
				Row: `id=scan_profile.id name=scan_profile.name scan_type=scan_profile.scan_type status
					consecutive_failure_count:flag`,
			}),
		targets(write("attach", "GQL attachScanProfile", "Turn a scan profile on for projects or groups")).
			words("enable scanner"),
		targets(destroy("detach", "GQL detachScanProfile", "Turn a scan profile off for projects or groups")).
			words("disable scanner"),
	}
}
