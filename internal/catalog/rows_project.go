package catalog

func projectRows() rows {
	return nil
}
