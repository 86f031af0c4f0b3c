package catalog

func orbitRows() rows {
	return nil
}
