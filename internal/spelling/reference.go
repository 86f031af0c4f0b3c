package spelling

import "strings"

// ProjectOf returns the path in a full reference such as group/project#12, or "".
func ProjectOf(reference string) string {
	return reference[:max(strings.IndexAny(reference, "#!"), 0)]
}
