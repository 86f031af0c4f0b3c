package catalog

func groupSCIMRows() rows {
	return nil
}
