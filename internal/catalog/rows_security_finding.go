package catalog

func securityFindingRows() rows {
	return nil
}
