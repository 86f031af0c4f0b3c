package catalog

func auditEventRows() rows {
	return nil
}
