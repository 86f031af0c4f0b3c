package catalog

var (
	tagView = &View{
		Name: "tag",
		Row:  "name sha=commit.short_id title=commit.title date=created_at|commit.committed_date:day protected:flag",
		Detail: "sha=commit.id author=commit.author_name date=created_at|commit.committed_date " +
			"message:prose release_notes=release.description:prose",
	}
	protectedTagView = &View{Name: "protected_tag", Row: "name create_access_levels:grant", Nested: refGrantViews}
)

func tagRows() rows {
	const (
		tags      = repositoryPath + "/tags"
		protected = "/projects/:project_id/protected_tags"
	)
	return rows{
		read("list", "GET "+tags, "List a project's git tags").
			shows(tagView).
			is(Everyday).
			with(tokenPaging).
			common("search order_by").
			fieldSince("16.11", "created_at"). // doc/api/tags.md
			then("get create").
			via("first_ref_page").
			words("versions latest"),
		read("get", "GET "+tags+"/:tag_name", "Get a git tag and its commit").shows(tagView),
		write("create", "POST "+tags, "Tag a commit or branch").
			shows(tagView).
			is(Everyday).
			accepts("tag_name=name").
			common("message").
			then("release.create").
			words("version annotated release mark"),
		destroy("delete", "DELETE "+tags+"/:tag_name", "Delete a git tag").words("mistake"),
		read("get_signature", "GET "+tags+"/:tag_name/signature", "Check a tag's signature").
			words("signed verified x509"),
		read("list_protected", "GET "+protected, "List a project's protected tags").
			shows(protectedTagView).
			words("protection rules"),
		read("get_protected", "GET "+protected+"/:tag_name", "See who may create a protected tag").
			shows(protectedTagView),
		write("protect", "POST "+protected, "Protect a tag or wildcard").
			shows(protectedTagView).
			rename("name=tag_name").
			takes("allowed_to_create" + refGrants).
			common("create_access_level").
			via("new_protection").
			words("lock restrict only prevent maintainers"),
		destroy("unprotect", "DELETE "+protected+"/:tag_name", "Lift a tag's protection").words("unlock"),
	}
}
