package patch

import (
	"slices"
	"strings"
)

var generatedSuffixes = []string{
	".lock", "-lock.json", "-lock.yaml", ".lockfile", ".lock.hcl", "shrinkwrap.json", "go.sum",
	".min.js", ".min.css", ".js.map", ".pb.go", "_pb2.py", "_gen.go", ".snap",
}

// LooksGenerated tells lock files, bundles and the like by their paths.
func LooksGenerated(file string) bool {
	if strings.HasPrefix(file, "vendor/") || strings.Contains(file, "node_modules/") {
		return true
	}
	return slices.ContainsFunc(generatedSuffixes, func(suffix string) bool { return strings.HasSuffix(file, suffix) })
}
