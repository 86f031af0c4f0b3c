package catalog

func securityAttributeRows() rows {
	return nil
}
