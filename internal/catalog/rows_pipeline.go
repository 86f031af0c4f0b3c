package catalog

func pipelineRows() rows {
	return nil
}
