package catalog

func environmentRows() rows {
	return nil
}
