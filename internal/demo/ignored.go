package demo

import "strings"

// newerParams are the parameters that came after the oldest release played. GitLab ignores a parameter
// that it does not know, so an older release answers 200 and does not apply it.
var newerParams = []struct {
	method string
	route  string // how it ends
	params string
	since  string
}{
	// doc/api/merge_requests.md
	{"GET", "/merge_requests", "merge_user_id merge_user_username", "17.0"},
	{"GET", "/merge_requests", "draft", "19.0"},
	{"GET", "/merge_requests", "merged_after merged_before", "19.3"},
	// doc/api/groups.md and doc/api/project_access_tokens.md
	{"GET", "/groups", "visibility", "17.6"},
	{"GET", "/groups", "archived", "18.2"},
	{"GET", "/access_tokens", "state", "17.2"},
	// These are not in the documents of 17.9; their exact release is not known.
	{"GET", "/access_tokens", "created_after created_before expires_after expires_before revoked search sort", "17.10"},
	// doc/api/project_webhooks.md
	{"POST", "/hooks", "name", "17.1"},
	{"PUT", "/hooks/{key}", "name", "17.1"},
}

func (c *call) ignoreNewerParams() {
	for _, newer := range newerParams {
		if c.request.Method != newer.method || !c.routeEndsWith(newer.route) || c.since(newer.since) {
			continue
		}
		for name := range strings.FieldsSeq(newer.params) {
			delete(c.params, name)
		}
	}
}

// routeSince answers as GitLab does to a route that came with a later release.
func (c *call) routeSince(release string) {
	if !c.since(release) {
		panic(noSuchRoute())
	}
}
