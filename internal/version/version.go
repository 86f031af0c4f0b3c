// Package version compares GitLab's version numbers.
package version

import (
	"cmp"
	"fmt"
)

// Minimum is the oldest GitLab that the server supports.
const Minimum = "16.0"

// AtLeast reports whether a version such as "17.11.2-ee" is the wanted one, such as "17.4", or newer.
// A version that is empty or unreadable counts as the newest.
func AtLeast(have, want string) bool {
	haveMajor, haveMinor, known := parse(have)
	wantMajor, wantMinor, _ := parse(want)
	return !known || cmp.Or(haveMajor-wantMajor, haveMinor-wantMinor) >= 0
}

func parse(version string) (major, minor int, ok bool) {
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return major, minor, err == nil
}
