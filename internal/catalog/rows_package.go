package catalog

func packageRows() rows {
	return nil
}
