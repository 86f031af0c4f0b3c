// Package hook holds the special cases that rows name: what one route needs beyond its row.
package hook

import (
	"maps"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// All returns every hook by the name that rows use.
func All() map[catalog.Hook]engine.Hook {
	all := map[catalog.Hook]engine.Hook{
		"approval_state":      approvalState,
		"attribute_targets":   attributeTargets,
		"category_of_group":   categoryOfGroup,
		"changed_settings":    changedSettings,
		"deployment_order":    deploymentOrder,
		"emoji_name":          emojiName,
		"emoji_of_group":      listedIn("custom_emoji.list", "group_id", "emoji_id"),
		"epic_adopt":          placeIssue(adopt),
		"epic_id":             epicID,
		"epic_note":           epicNote,
		"epic_release":        placeIssue(release),
		"epic_reorder":        placeIssue(reorder),
		"epic_thread":         epicThread,
		"form_issue_create":   formFor("issue.create"),
		"form_mr_create":      formFor("merge_request.create"),
		"form_project_create": formFor("project.create"),
		"form_release_create": formFor("release.create"),
		"graphql_query":       graphQLQuery,
		"list_groups":         listGroups,
		"milestone":           findMilestone,
		"note_of_epic":        afterFinding("group.epic_note_get", "note_id"),
		"offset_pages":        offsetPages,
		"older_epic_adopt":    olderEpicAdopt,
		"older_epic_fields":   olderEpicFields,
		"older_epic_issues":   olderEpicIssues,
		"older_epic_link":     olderEpicLink,
		"older_epic_notes":    olderEpicNotes,
		"older_order":         olderOrder,
		"older_work_items":    olderWorkItems,
		"orbit_format":        orbitFormat,
		"orbit_language":      orbitLanguage,
		"orbit_query":         orbitQuery,
		"orbit_schema":        orbitSchema,
		"orbit_tools":         orbitTools,
		"own_projects":        ownProjects,
		"project_settings":    projectSettings,
		"publish_and_link":    publishAndLink,
		"publish_directory":   publishDirectory,
		"release_links":       releaseLinks,
		"resolve_remote":      resolveRemote,
		"rule_of_project":     listedIn("project.target_branch_rule_list", "project_id", "rule_id"),
		"server_status":       serverStatus,
		"test_cases":          testCases,
		"thread_of_epic":      afterFinding("group.epic_discussion_get", "discussion_id"),
		"variable_scope":      variableScope,
		"with_subgroups":      withSubgroups,
		"work_item":           workItem,
		"work_item_fields":    workItemFields,
	}
	maps.Copy(all, codeHooks())
	return all
}
