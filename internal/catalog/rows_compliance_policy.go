package catalog

func compliancePolicyRows() rows {
	return nil
}
