package catalog

func achievementRows() rows {
	return nil
}
