package bind

import (
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// Shown returns the paths of the fields that a read's arguments ask for, sort by or filter on, for its result
// to show beside the view's. They are guesses from names: one that the answer lacks shows nothing.
func Shown(a *catalog.Action, args jsonobj.Object) (paths []string) {
	params := a.Params()
	for i := range params {
		p := &params[i]
		switch {
		case !args.Has(p.Name) || p.InPath:
		case p.Name == "order_by" || p.Name == "sort":
			paths = append(paths, sortedBy(strings.ToLower(args.String(p.Name)))...)
		case p.Name == "state" && args.String(p.Name) == "merged":
			paths = append(paths, "merged_at")
		case p.Name == "state" && args.String(p.Name) == "closed":
			paths = append(paths, "closed_at")
		case p.Edge != catalog.NoEdge:
			event := strings.TrimSuffix(strings.TrimSuffix(p.Name, "_before"), "_after")
			paths = append(paths, event+"_at", event+"_date")
		case args.Bool(p.Name):
			paths = append(paths, switchedOnBy(p.Name)...)
		}
	}
	return paths
}

func sortedBy(order string) []string {
	switch key := strings.TrimSuffix(strings.TrimSuffix(order, "_asc"), "_desc"); key {
	case "asc", "desc":
		return nil
	case "popularity":
		return []string{"upvotes"}
	case "milestone_due":
		return []string{"milestone.due_date"}
	case "storage_size", "repository_size", "wiki_size", "packages_size":
		return []string{"statistics." + key}
	default:
		return []string{key, key + "_at"}
	}
}

// detailSwitches add fields to an answer and change nothing else, on every supported version.
var detailSwitches = [...]string{
	"with_stats", "trailers", "statistics", "license", "with_counts", "with_custom_attributes",
	"include_diverged_commits_count", "include_rebase_in_progress", "include_html_description", "render_html",
}

// WithDetails returns a read's arguments with the switches on without which GitLab leaves a wanted field out, or empty.
func WithDetails(a *catalog.Action, args jsonobj.Object, isWanted func(field string) bool) jsonobj.Object {
	for _, name := range detailSwitches {
		if !args.Has(name) && slices.ContainsFunc(switchedOnBy(name), isWanted) && a.Params().Find(name) != nil {
			args = args.With(name, true)
		}
	}
	return args
}

func switchedOnBy(name string) []string {
	switch name {
	case "with_counts":
		return []string{"open_issues_count", "closed_issues_count", "open_merge_requests_count"}
	case "render_html":
		return []string{"title_html", "description_html"}
	case "include_html_description":
		return []string{"description_html"}
	}
	return []string{strings.TrimPrefix(strings.TrimPrefix(name, "with_"), "include_")}
}
