package catalog

func tagRows() rows {
	return nil
}
