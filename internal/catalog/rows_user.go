package catalog

func userRows() rows {
	return nil
}
