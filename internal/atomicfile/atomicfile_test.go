package atomicfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/atomicfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestUpdatesAtOnceAreAllKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	errs := make([]error, 8)
	var updates sync.WaitGroup
	for i := range errs {
		updates.Go(func() {
			_, errs[i] = atomicfile.Update(t.Context(), path, func(old []byte) ([]byte, error) {
				return append(old, 'x'), nil
			})
		})
	}
	updates.Wait()
	must(t, errors.Join(errs...))
	data, _ := os.ReadFile(path)
	if len(data) != len(errs) {
		t.Errorf("%d updates left %q", len(errs), data)
	}
}

func TestAFailedUpdateChangesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	changed, err := atomicfile.Update(t.Context(), path, func([]byte) ([]byte, error) { return nil, os.ErrInvalid })
	data, _ := os.ReadFile(path)
	if changed || !errors.Is(err, os.ErrInvalid) || string(data) != "old" {
		t.Errorf("%q, %v, %v", data, changed, err)
	}
}
