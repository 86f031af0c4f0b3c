package catalog

func geoRows() rows {
	return nil
}
