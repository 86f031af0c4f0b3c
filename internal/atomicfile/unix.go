//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// lockFor locks the folder, which leaves no file behind and outlasts the file's replacement.
func lockFor(path string) (name string, flag int) { return filepath.Dir(path), os.O_RDONLY }

// copyOwner does nothing for an ordinary user, who cannot give a file away.
func copyOwner(file *os.File, model fs.FileInfo) error {
	owner, known := model.Sys().(*syscall.Stat_t)
	if !known || os.Geteuid() != 0 || owner.Uid == 0 {
		return nil
	}
	return file.Chown(int(owner.Uid), int(owner.Gid))
}
