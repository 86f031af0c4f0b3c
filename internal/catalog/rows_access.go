package catalog

func accessRows() rows {
	return nil
}
