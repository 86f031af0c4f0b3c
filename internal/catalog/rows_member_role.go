package catalog

func memberRoleRows() rows {
	return nil
}
