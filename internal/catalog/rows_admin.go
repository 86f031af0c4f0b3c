package catalog

func adminRows() rows {
	return nil
}
