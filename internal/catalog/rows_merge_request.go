package catalog

func mergeRequestRows() rows {
	return nil
}
