package catalog

func securityFindingRows() rows {
	const filters = `severity:[(critical|high|medium|low|info|unknown)]
		report_type:[(sast|secret_detection|dependency_scanning|container_scanning|cluster_image_scanning|` +
		`dast|api_fuzzing|coverage_fuzzing|generic)]`
	return rows{
		read("list", "GQL listSecurityFindings", "List what a pipeline's security scans found").
			root("project.pipeline.securityReportFindings").
			shows(&View{
				Name: "finding",
				Row: "uuid vulnerability_id=vulnerability.id title severity state report_type identifiers.name " +
					flawLocation,
			}).
			takes(filters).
			anyOf("pipeline_id pipeline_iid").
			common("severity report_type").
			hint("fields can add each finding's description and solution.").
			then("vulnerability.get").
			words("sast dast cve report alerts code-scanning results secret detection"),
	}
}
