package catalog

func issueRows() rows {
	return nil
}
