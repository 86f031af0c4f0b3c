package catalog

func mergeTrainRows() rows {
	return nil
}
