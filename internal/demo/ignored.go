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
