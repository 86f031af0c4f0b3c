package catalog

func customEmojiRows() rows {
	return nil
}
