package catalog

// A built-in category that was never saved has a name for its id.
const securityCategoryID = "category_id:id<Security::Category>!"

func securityCategoryRows() rows {
	category := &View{
		Name:   "category",
		Plural: "categories",
		Row:    "id name description multiple_selection editable_state attributes=security_attributes:attribute",
		Nested: map[string]*View{"attribute": {Name: "attribute"}},
	}
	return rows{
		read("list", "GQL listSecurityCategories", "List a group's security categories and their attributes").
			root("group.securityCategories").
			shows(category).
			then("security_attribute.project_update"),
		read("owner", "GQL listSecurityCategories", "Get a group's parent and categories").root("group").is(Step),
		write("create", "GQL createSecurityCategory", "Create a category of security attributes").
			root("securityCategoryCreate.securityCategory").
			shows(category).
			accepts("group_id=namespace_id").
			via("category_of_group").
			common("multiple_selection").
			then("security_attribute.create"),
		write("update", "GQL updateSecurityCategory", "Rename or describe a security category").
			root("securityCategoryUpdate.securityCategory").
			shows(category).
			takes(securityCategoryID).
			accepts("group_id=namespace_id").
			via("category_of_group").
			common("name description").
			is(Edits),
		destroy("delete", "GQL deleteSecurityCategory", "Delete a security category and its attributes"),
	}
}
