package catalog

func searchRows() rows {
	return nil
}
