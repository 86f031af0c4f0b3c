package bind

import (
	"net/url"
	"strings"
)

// A urlPart is one id in a URL, with the parameters that can hold it.
type urlPart struct {
	names []string
	value string
	rest  string // what follows a ref
	aside bool   // a detail, not what the page is about
}

// A place is what a URL or reference points at.
type place struct {
	parts  []urlPart // outermost first
	isList bool      // the query holds a list's filters
	query  url.Values
	anchor string
}

// hashLength is that of an upload's secret, and the least by which a full commit id is told from a name.
const hashLength = 32

// otherPage stands for a page that holds no id, such as a list.
// No action takes it, so none can destroy the project in its place.
const otherPage = "page of the project or group"

var pathNames = []string{"file_path", "path"}

// pages maps what follows /-/ in a web URL to parameters. :a|b is one segment and *a the rest.
var pages = [...]string{
	"issues/incident/:issue_iid|work_item_iid",
	"issues/:issue_iid|work_item_iid",
	"work_items/:work_item_iid|issue_iid|epic_iid",
	"epics/:epic_iid|work_item_iid",
	"merge_requests/:merge_request_iid",
	"pipelines/:pipeline_id",
	"jobs/:job_id/artifacts/:/*artifact_path",
	"jobs/:job_id",
	"commit/:sha|ref|ref_name",
	"tags/*tag_name|ref|ref_name",
	"releases/*tag_name",
	"wikis/*slug",
	"milestones/:milestone_iid",
	"labels/:label_id",
	"boards/:board_id",
	"epic_boards/:board_id",
	"snippets/:snippet_id",
	"environments/:environment_id",
	"pipeline_schedules/:schedule_id",
	"packages/:package_id",
	"container_registry/:repository_id",
	"runners/:runner_id",
	"hooks/:hook_id",
	"security/vulnerabilities/:vulnerability_id",
	"alert_management/:alert_iid",
	"feature_flags_user_lists/:user_list_iid|iid",
	"uploads/:secret/:filename",
}

// references maps the sign in group/project#12 to its page.
var references = [...]struct{ sign, page string }{
	{"#", "issues"}, {"!", "merge_requests"}, {"&", "epics"}, {"%", "milestones"}, {"$", "snippets"}, {"@", "commit"},
}

// locate reads a web URL of the instance or a reference. With wantsItem, the item
// that is open in a list's side panel counts in place of the list.
func locate(instance *url.URL, locator string, wantsItem bool) (place, error) {
	if _, target, inMarkdown := strings.Cut(locator, "]("); inMarkdown {
		locator, _, _ = strings.Cut(target, ")")
	}
	// Descriptions link to attachments without naming the project.
	upload, isUpload := strings.CutPrefix(strings.TrimPrefix(locator, "/"), "uploads/")
	if isUpload && strings.IndexByte(upload, '/') == hashLength {
		locator = "/-/uploads/" + upload
	}
	parts := referenceParts(locator)
	if parts != nil {
		return place{parts: parts}, nil
	}
	path, u, err := pathOn(instance, locator)
	if err != nil {
		return place{}, err
	}
	namespace, page := splitPage(path)
	found := place{query: u.Query(), anchor: u.Fragment}
	if wantsItem && found.query.Has("show") {
		found.parts, err = panelParts(found.query.Get("show"), namespace)
		return found, err
	}
	within := pageParts(page)
	found.parts = append(namespaceParts(namespace, page != ""), within...)
	found.isList = within == nil && page != "" || strings.HasPrefix(page, "commits/")
	if within == nil && page != "" && namespace != "" {
		found.parts = append(found.parts, urlPart{names: []string{otherPage}})
	}
	return found, nil
}

// referenceParts returns nil for what is no reference such as group/project#12.
func referenceParts(locator string) []urlPart {
	if strings.Contains(locator, ":") || strings.Contains(locator, "/-/") {
		return nil
	}
	for _, r := range references {
		namespace, id, found := strings.Cut(locator, r.sign)
		if !found || !IsDigits(id) && (r.page != "commit" || namespace == "") {
			continue
		}
		if r.page == "epics" {
			namespace = "groups/" + namespace
		}
		return append(namespaceParts(namespace, true), pageParts(r.page+"/"+id)...)
	}
	return nil
}

// splitPage also knows the pages that have no /-/ in their URL, and older URLs that lacked it.
func splitPage(path string) (namespace, page string) {
	if rest, ok := strings.CutPrefix(path, "-/project/"); ok {
		namespace, page, _ = strings.Cut(rest, "/")
		return namespace, page
	}
	if rest, ok := strings.CutPrefix(path, "-/group/"); ok {
		namespace, page, _ = strings.Cut(rest, "/")
		return "groups/" + namespace, page
	}
	if namespace, page, ok := strings.Cut("/"+path, "/-/"); ok {
		return strings.TrimPrefix(namespace, "/"), page
	}
	if list, ok := strings.CutPrefix(path, "dashboard/"); ok {
		return "", list
	}
	if rest, ok := strings.CutPrefix(path, "admin/"); ok && strings.HasPrefix(rest, "runners/") {
		return "", rest
	}
	segments := strings.Split(strings.TrimPrefix(path, "admin/"), "/")
	for i := 2; i < len(segments)-1; i++ {
		id := segments[i+1]
		switch segments[i] {
		case "issues", "merge_requests", "pipelines", "jobs", "milestones", "snippets", "container_registry":
			if !IsDigits(id) {
				continue
			}
		case "uploads", "commit":
			if len(id) < hashLength {
				continue
			}
		case "blob", "tree", "raw", "blame", "commits", "wikis":
		default:
			continue
		}
		return strings.Join(segments[:i], "/"), strings.Join(segments[i:], "/")
	}
	return strings.Join(segments, "/"), ""
}

func namespaceParts(namespace string, hasPage bool) []urlPart {
	first, rest, nested := strings.Cut(namespace, "/")
	names := "project_id full_path namespace_path project_path"
	switch {
	case namespace == "" || namespace == "groups/":
		return nil
	case first == "groups" && nested:
		namespace = rest
		names = "group_id full_path namespace_path parent_id"
	case first == "users" && nested:
		namespace, _, _ = strings.Cut(rest, "/")
		names = "user_id"
	case !hasPage && nested:
		names += " group_id parent_id"
	case !hasPage:
		names = "group_id full_path namespace_path parent_id user_id namespace_id"
	}
	return []urlPart{{names: strings.Fields(names), value: strings.TrimSuffix(namespace, ".git"), aside: true}}
}

func pageParts(page string) []urlPart {
	kind, rest, _ := strings.Cut(page, "/")
	switch kind {
	case "blob", "raw", "blame", "edit", "tree", "commits":
		ref, path, _ := strings.Cut(rest, "/")
		parts := []urlPart{{names: []string{"ref", "ref_name", "branch_name", "branch", "sha"}, value: ref, rest: path}}
		if path != "" {
			parts = append(parts, urlPart{names: pathNames, value: path, aside: kind == "tree" || kind == "commits"})
		}
		return parts
	case "compare":
		if from, to, ok := strings.Cut(rest, ".."); ok {
			return []urlPart{
				{names: []string{"from"}, value: from},
				{names: []string{"to"}, value: strings.TrimPrefix(to, ".")},
			}
		}
	}
	for _, pattern := range pages {
		parts := matchPage(pattern, page)
		if parts != nil {
			return parts
		}
	}
	return nil
}

func matchPage(pattern, page string) (parts []urlPart) {
	for want := range strings.SplitSeq(pattern, "/") {
		segment, rest, _ := strings.Cut(page, "/")
		names := strings.Split(want[1:], "|")
		switch {
		case segment == "":
			return nil
		case want[0] == '*':
			if names[0] != "artifact_path" {
				page = strings.TrimSuffix(page, "/edit")
			}
			parts = append(parts, urlPart{names: names, value: page})
		case want[0] != ':' && want != segment:
			return nil
		case want[0] == ':' && want != ":":
			if names[0] != "filename" {
				segment, _, _ = strings.Cut(segment, ".") // as in 7.diff
			}
			if strings.HasSuffix(names[0], "id") && !IsDigits(segment) {
				return nil
			}
			parts = append(parts, urlPart{names: names, value: segment})
		}
		page = rest
	}
	return parts
}

// IsDigits reports whether s is one or more decimal digits.
func IsDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
