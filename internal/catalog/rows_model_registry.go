package catalog

func modelRegistryRows() rows {
	return nil
}
