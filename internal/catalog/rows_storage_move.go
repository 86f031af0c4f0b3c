package catalog

func storageMoveRows() rows {
	return nil
}
