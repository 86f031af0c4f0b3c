package catalog

func externalStatusCheckRows() rows {
	return nil
}
