package workflow

import (
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// reviewHooks are the workflows about merge requests, issues and wiki pages.
func reviewHooks() map[catalog.Hook]engine.Hook {
	return map[catalog.Hook]engine.Hook{
		"approve":             approve,
		"arrange_diffs":       arrangeDiffs,
		"backport":            backportMergeRequest,
		"conflicts":           conflicts,
		"edit_issuable":       editIssuable,
		"edit_wiki_page":      editWikiPage,
		"find_thread":         findThread,
		"honour_squash":       honourSquash,
		"inbox":               inbox,
		"list_merge_requests": listMergeRequests,
		"mark_draft":          markDraft,
		"merge":               merge,
		"place_comment":       placeComment,
		"publish_drafts":      publishDrafts,
		"request_review":      requestReview,
		"resolve_after_reply": resolveAfterReply,
		"review_context":      reviewContext,
		"submit_review":       submitReview,
		"timeline":            timeline,
		"true_conflicts":      trueConflicts,
		"unapprove":           unapprove,
		"unresolved_threads":  unresolvedThreads,
		"with_comments":       withComments,
		"withheld_diffs":      withheldDiffs,
	}
}
