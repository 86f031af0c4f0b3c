package catalog

func templateRows() rows {
	return nil
}
