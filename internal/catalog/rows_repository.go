package catalog

func repositoryRows() rows {
	return nil
}
