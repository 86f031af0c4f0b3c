package catalog

func mrReviewRows() rows {
	return nil
}
