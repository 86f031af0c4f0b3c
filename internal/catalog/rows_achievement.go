package catalog

func achievementRows() rows {
	const namespace = "group_id=full_path,namespace,namespace_id"
	achievement := &View{Name: "achievement", Row: "id name description created_at:day"}
	award := &View{
		Name: "user_achievement",
		Row: `id achievement.name achievement_id=achievement.id user.username awarded_by=awarded_by_user.username
			created_at:day revoked_at:day show_on_profile priority`,
	}
	return rows{
		read("list", "GQL listAchievements", "List a group's achievements").
			root("namespace.achievements").
			shows(achievement).
			accepts(namespace).
			then("award recipients").
			words("badges awards"),
		read("recipients", "GQL listAchievementAwards", "List each award of an achievement").
			root("namespace.achievements.nodes.0.userAchievements").
			shows(award).
			accepts(namespace),
		read("unique_users", "GQL listAchievementUsers", "List the people who hold an achievement, once each").
			root("namespace.achievements.nodes.0.uniqueUsers").
			shows(&View{Name: "user"}).
			accepts(namespace),
		read("user_list", "GQL listUserAwards", "List the achievements that a user has earned").
			root("user.userAchievements").
			shows(award).
			anyOf("username user_id").
			words("badges"),
		write("create", "GQL createAchievement", "Create an achievement in a group").
			root("achievementsCreate.achievement").
			shows(achievement).
			accepts(namespace).
			common("description").
			words("badge"),
		write("update", "GQL updateAchievement", "Rename or describe an achievement").
			root("achievementsUpdate.achievement").
			shows(achievement).
			common("name description").
			is(Edits),
		destroy("delete", "GQL deleteAchievement", "Delete an achievement and its awards"),
		write("award", "GQL awardAchievement", "Award an achievement to a user").
			root("achievementsAward.userAchievement").
			shows(award).
			words("give grant recognize badge kudos"),
		destroy("revoke", "GQL revokeAward", "Take an achievement back from a user").
			root("achievementsRevoke.userAchievement").
			shows(award),
		write("user_achievement_update", "GQL updateAward", "Show or hide an award on my profile").
			root("userAchievementsUpdate.userAchievement").
			shows(award).
			is(Edits),
		write("user_achievement_reorder", "GQL reorderAwards", "Order the awards on my profile").
			root("userAchievementPrioritiesUpdate.userAchievements").
			shows(award),
		destroy("user_achievement_delete", "GQL deleteAward", "Erase the record of an award"),
	}
}
