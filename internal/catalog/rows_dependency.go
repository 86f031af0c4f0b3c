package catalog

func dependencyRows() rows {
	return nil
}
