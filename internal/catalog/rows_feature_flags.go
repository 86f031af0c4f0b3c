package catalog

func featureFlagsRows() rows {
	return nil
}
