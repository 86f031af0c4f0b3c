package catalog

func jobRows() rows {
	return nil
}
