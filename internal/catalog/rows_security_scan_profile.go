package catalog

func securityScanProfileRows() rows {
	return nil
}
