package patch

import (
	"slices"
	"strings"
)

// LooksGenerated tells lock files, bundles and the like by their paths.
func LooksGenerated(file string) bool {
	return slices.ContainsFunc(
		strings.Fields(
			".lock -lock.json -lock.yaml .lockfile .lock.hcl shrinkwrap.json go.sum .min.js .min.css .js.map .pb.go _pb2.py _gen.go .snap",
		),
		func(suffix string) bool { return strings.HasSuffix(file, suffix) },
	) ||
		strings.HasPrefix(file, "vendor/") ||
		strings.Contains(file, "node_modules/")
}
