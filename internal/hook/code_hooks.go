package hook

import (
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// codeHooks are those of repositories, branches, releases and search.
func codeHooks() map[catalog.Hook]engine.Hook {
	return map[catalog.Hook]engine.Hook{
		"archive_ref":         archiveRef,
		"blame":               blame,
		"check_base64":        checkBase64,
		"commit_actions":      commitActions,
		"compare_overview":    compareOverview,
		"file_content":        fileContent,
		"file_headers":        fileHeaders,
		"files_only":          filesOnly,
		"known_ref":           knownRef,
		"list_submodules":     listSubmodules,
		"mark_matches":        markMatches,
		"most_commits_first":  mostCommitsFirst,
		"new_protection":      newProtection,
		"past_cutoff":         pastCutoff,
		"protection_roles":    protectionRoles,
		"read_submodule_file": readSubmoduleFile,
		"search_projects":     searchProjects,
		"text_history":        textHistory,
		"token_paging":        tokenPaging,
		"tree_glob":           treeGlob,
		"tree_paging":         treePaging,
	}
}
