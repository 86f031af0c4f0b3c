package catalog

func customEmojiRows() rows {
	const group = "group_id=group_path,full_path"
	emoji := &View{Name: "emoji", Plural: "emoji", Row: "id name url external:flag created_at:day"}
	return rows{
		read("list", "GQL listCustomEmoji", "List a group's custom emoji").root("group.customEmoji").shows(emoji).
			accepts(group),
		write("create", "GQL createCustomEmoji", "Add a custom emoji from an image URL").
			root("createCustomEmoji.customEmoji").
			shows(emoji).
			accepts(group),
		destroy("delete", "GQL deleteCustomEmoji", "Delete a custom emoji").local("group_id:path").
			accepts(group + " emoji_id=id").
			via("emoji_of_group"),
	}
}
