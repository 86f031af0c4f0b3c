package catalog

import "strings"

// Route is "METHOD /path" under /api/v4, where :name stands for one segment and
// *name for several, or "GQL operation" for an operation in the graphql folder.
type Route string

// Method returns the HTTP method, or GQL.
func (r Route) Method() string {
	method, _, _ := strings.Cut(string(r), " ")
	return method
}

// Path returns the path template, or the name of the GraphQL operation.
func (r Route) Path() string {
	_, path, _ := strings.Cut(string(r), " ")
	return path
}

// IsGraphQL reports whether the route is a GraphQL operation.
func (r Route) IsGraphQL() bool { return r.Method() == "GQL" }

// Placeholders returns the names in the path, in order.
func (r Route) Placeholders() []string {
	var names []string
	for segment := range strings.SplitSeq(r.Path(), "/") {
		if isPlaceholder(segment) {
			names = append(names, segment[1:])
		}
	}
	return names
}

// Shape returns the route with {} for each placeholder: we name them for what
// they hold, so only their places match GitLab's.
func (r Route) Shape() string {
	segments := strings.Split(string(r), "/")
	for i, segment := range segments {
		if isPlaceholder(segment) {
			segments[i] = "{}"
		}
	}
	return strings.Join(segments, "/")
}

func isPlaceholder(segment string) bool {
	return segment != "" && (segment[0] == ':' || segment[0] == '*')
}
