package catalog

func snippetRows() rows {
	return nil
}
