package catalog

func wikiRows() rows {
	return nil
}
