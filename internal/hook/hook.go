// Package hook holds the special cases that rows name: what one route needs beyond its row.
package hook

import (
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// All returns every hook by the name that rows use.
func All() map[catalog.Hook]engine.Hook {
	return map[catalog.Hook]engine.Hook{
		"approval_state":      approvalState,
		"arrange_diffs":       arrangeDiffs,
		"attribute_targets":   attributeTargets,
		"blame":               blame,
		"cancel_auto_merge":   cancelAutoMerge,
		"category_of_group":   categoryOfGroup,
		"changed_settings":    changedSettings,
		"check_base64":        checkBase64,
		"commit_actions":      commitActions,
		"emoji_name":          emojiName,
		"emoji_of_group":      listedIn("custom_emoji.list", "group_id", "emoji_id"),
		"epic_adopt":          placeIssue(adopt),
		"epic_note":           epicNote,
		"epic_release":        placeIssue(release),
		"epic_reorder":        placeIssue(reorder),
		"epic_thread":         epicThread,
		"file_content":        fileContent,
		"file_headers":        fileHeaders,
		"graphql_query":       graphQLQuery,
		"interactive":         interactive,
		"latest_pipeline":     latestPipeline,
		"list_groups":         listGroups,
		"list_submodules":     listSubmodules,
		"milestone":           findMilestone,
		"note_of_epic":        afterFinding("group.epic_note_get", "note_id"),
		"orbit_language":      orbitLanguage,
		"orbit_schema":        orbitSchema,
		"orbit_tools":         orbitTools,
		"publish_and_link":    publishAndLink,
		"publish_directory":   publishDirectory,
		"read_submodule_file": readSubmoduleFile,
		"release_links":       releaseLinks,
		"resolve_remote":      resolveRemote,
		"rule_of_project":     listedIn("project.target_branch_rule_list", "project_id", "rule_id"),
		"server_status":       serverStatus,
		"test_cases":          testCases,
		"thread_of_epic":      afterFinding("group.epic_discussion_get", "discussion_id"),
		"tree_paging":         treePaging,
		"unresolved_threads":  unresolvedThreads,
		"variable_scope":      variableScope,
		"withheld_diffs":      withheldDiffs,
		"work_item":           workItem,
		"work_item_fields":    workItemFields,
	}
}
