package catalog

func serverRows() rows {
	return nil
}
