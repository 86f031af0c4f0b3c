package credential

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
)

// StoredInstances returns the instances that have a login, the deepest of one host first. It opens no key store.
// A store that cannot be read has none here, and says why when a token is asked of it.
func StoredInstances() []*url.URL {
	file, err := (&Store{path: storePath()}).readFile()
	if err != nil {
		return nil
	}
	var instances []*url.URL
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(file.Instances))) {
		instance, err := url.Parse(key)
		if err == nil {
			instances = append(instances, instance)
		}
	}
	return instances
}

// storePath is empty without a home folder.
func storePath() string {
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, service, "credentials.json")
}
