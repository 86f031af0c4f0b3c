package catalog

func enterpriseUserRows() rows {
	return nil
}
