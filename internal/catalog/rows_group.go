package catalog

func groupRows() rows {
	return nil
}
