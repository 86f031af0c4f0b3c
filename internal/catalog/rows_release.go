package catalog

func releaseRows() rows {
	return nil
}
