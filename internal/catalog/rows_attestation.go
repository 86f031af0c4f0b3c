package catalog

func attestationRows() rows {
	const attestations = "/projects/:project_id/attestations"
	view := &View{
		Name: "attestation",
		Row:  "iid status predicate_kind job_id=build_id subject_digest created_at expire_at",
	}
	return addedIn("18.7", rows{
		read("list", "GET "+attestations+"/:subject_digest", "List the attestations for an artifact's SHA-256 digest").
			shows(view).
			then("download").
			paged().
			words("slsa provenance"),
		read("download", "GET "+attestations+"/:attestation_iid/download", "Download an attestation's Sigstore bundle").
			is(Download),
	})
}
