package catalog

func ciCatalogRows() rows {
	return nil
}
