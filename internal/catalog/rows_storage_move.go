package catalog

import "slices"

func storageMoveRows() rows {
	view := &View{
		Name: "move",
		Row: `id state source_storage_name destination_storage_name
			of=project.path_with_namespace|group.web_url|snippet.web_url created_at error_message`,
	}
	family := func(owner string) rows {
		all := Route("/" + owner + "_repository_storage_moves")
		own := Route("/" + owner + "s/:" + owner + "_id/repository_storage_moves")
		return rows{
			read("retrieve_all_"+owner, "GET "+all, "List the storage moves of all "+owner+"s").shows(view),
			read("retrieve_"+owner, "GET "+own, "List one "+owner+"'s storage moves").shows(view),
			read("get_"+owner, "GET "+all+"/:move_id", "Get any "+owner+" storage move by its id").shows(view),
			read("get_"+owner+"_for_"+owner, "GET "+own+"/:move_id", "Get one storage move of a given "+owner).
				shows(view),
			write("schedule_"+owner, "POST "+own, "Move a "+owner+"'s repository to another storage").shows(view).
				common("destination_storage_name").
				words("gitaly shard migrate"),
			destroy("schedule_all_"+owner, "POST "+all, "Move all "+owner+" repositories off a storage").
				common("destination_storage_name").
				words("gitaly shard drain"),
		}
	}
	return slices.Concat(family("project"), family("snippet"), onTier(Premium, family("group")))
}
