//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// lockFor avoids the name path.lock, which some clients use for a lock of their own.
func lockFor(path string) (name string, flag int) {
	return path + ".gitlab-mcp.lock", os.O_CREATE | os.O_RDONLY
}

// copyOwner has nothing to do where a new file inherits its folder's rights.
func copyOwner(*os.File, fs.FileInfo) error { return nil }
