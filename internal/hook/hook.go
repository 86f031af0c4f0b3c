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
		"approval_state":       approvalState,
		"attribute_targets":    attributeTargets,
		"category_of_group":    categoryOfGroup,
		"changed_settings":     changedSettings,
		"deployment_order":     deploymentOrder,
		"emoji_name":           emojiName,
		"emoji_of_group":       listedIn("custom_emoji.list", "group_id", "emoji_id"),
		"epic_adopt":           placeIssue(adopt),
		"epic_id":              epicID,
		"epic_note":            epicNote,
		"epic_release":         placeIssue(release),
		"epic_reorder":         placeIssue(reorder),
		"epic_thread":          epicThread,
		"first_ref_page":       firstRefPage,
		"form_issue_create":    formFor("issue.create"),
		"form_mr_create":       formFor("merge_request.create"),
		"form_project_create":  formFor("project.create"),
		"form_release_create":  formFor("release.create"),
		"graphql_query":        graphQLQuery,
		"group_variable_scope": groupVariableScope,
		"keep_approval_count":  keeping("required_approval_count"),
		"keep_group_expiry":    keepingExpiry("access.token_group_get"),
		"keep_link_type":       keeping("link_type", "name"),
		"keep_namespaces":      keeping("namespace_per_environment"),
		"keep_personal_expiry": keepingExpiry("access.token_personal_get"),
		"keep_project_expiry":  keepingExpiry("access.token_project_get"),
		"known_description":    repeating("description"),
		"list_groups":          listGroups,
		"milestone":            findMilestone,
		"note_of_epic":         afterFinding("group.epic_note_get", "note_id"),
		"notification_events":  notificationEvents,
		"offset_pages":         offsetPages,
		"older_epic_adopt":     olderEpicAdopt,
		"older_epic_fields":    olderEpicFields,
		"older_epic_issues":    olderEpicIssues,
		"older_epic_link":      olderEpicLink,
		"older_epic_notes":     olderEpicNotes,
		"older_order":          olderOrder,
		"older_work_items":     olderWorkItems,
		"orbit_format":         orbitFormat,
		"orbit_language":       orbitLanguage,
		"orbit_query":          orbitQuery,
		"orbit_schema":         orbitSchema,
		"orbit_tools":          orbitTools,
		"own_projects":         ownProjects,
		"project_settings":     projectSettings,
		"project_storage":      projectStorage,
		"publish_and_link":     publishAndLink,
		"publish_directory":    publishDirectory,
		"release_links":        releaseLinks,
		"release_ref":          releaseRef,
		"resolve_remote":       resolveRemote,
		"rule_of_project":      listedIn("project.target_branch_rule_list", "project_id", "rule_id"),
		"server_status":        serverStatus,
		"simulated_ref":        simulatedRef,
		"test_cases":           testCases,
		"thread_of_epic":       afterFinding("group.epic_discussion_get", "discussion_id"),
		"user_filters":         userFilters,
		"variable_scope":       variableScope,
		"webhook_secrets":      webhookSecrets,
		"webhook_settings":     repeating("_events", "custom_webhook_template", "branch_filter_strategy"),
		"whole_commit_id":      wholeCommitID,
		"with_subgroups":       withSubgroups,
		"work_item":            workItem,
		"work_item_fields":     workItemFields,
	}
	maps.Copy(all, codeHooks())
	return all
}
