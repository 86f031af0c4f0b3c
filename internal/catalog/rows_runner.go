package catalog

func runnerRows() rows {
	return nil
}
