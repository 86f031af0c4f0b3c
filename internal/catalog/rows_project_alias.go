package catalog

func projectAliasRows() rows {
	return nil
}
