package catalog

func discoverProjectRows() rows {
	return nil
}
