package catalog

func doraMetricsRows() rows {
	return nil
}
