package catalog

func ciVariableRows() rows {
	return nil
}
