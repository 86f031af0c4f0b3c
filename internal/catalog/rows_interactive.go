package catalog

func interactiveRows() rows {
	return nil
}
