package catalog

func securityCategoryRows() rows {
	return nil
}
