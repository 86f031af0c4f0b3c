package catalog

func attestationRows() rows {
	return nil
}
