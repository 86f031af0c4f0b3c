//go:build unix

package atomicfile_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/atomicfile"
)

func TestRootLeavesFilesToTheirOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	const user, group = 1234, 5678
	home := t.TempDir()
	old := filepath.Join(t.TempDir(), "old")
	must(t, os.WriteFile(old, nil, 0o600))
	must(t, os.Chown(old, user, group))
	must(t, os.Chown(home, user, group))
	fresh := filepath.Join(home, "a", "b", "fresh")
	must(t, atomicfile.Write(old, []byte("x"), 0o600))
	must(t, atomicfile.Write(fresh, []byte("x"), 0o600))
	for _, path := range []string{old, fresh, filepath.Dir(fresh), filepath.Join(home, "a")} {
		info, err := os.Stat(path)
		must(t, err)
		owner := info.Sys().(*syscall.Stat_t)
		if owner.Uid != user || owner.Gid != group {
			t.Errorf("%s belongs to %d:%d", path, owner.Uid, owner.Gid)
		}
	}
}
