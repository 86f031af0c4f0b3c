// Package atomicfile replaces a file whole or not at all, and keeps its owner.
package atomicfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	privateFile   = 0o600
	privateFolder = 0o700
	lockInterval  = 10 * time.Millisecond
)

// Write replaces the file at path, or the one that a symbolic link there leads to.
// A new file or folder gets the owner of the folder that it is made in, so that sudo leaves nothing to root.
func Write(path string, data []byte, mode fs.FileMode) error {
	path, err := prepare(path)
	if err != nil {
		return err
	}
	model, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		model, err = os.Stat(filepath.Dir(path))
	}
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	err = errors.Join(err, copyOwner(temp, model), temp.Chmod(mode), temp.Sync(), temp.Close())
	if err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// Update replaces a file's content with what change makes of it, while other processes' updates wait.
// A missing file counts as empty and becomes private; an existing one keeps its mode.
func Update(ctx context.Context, path string, change func(old []byte) ([]byte, error)) (changed bool, err error) {
	unlock, err := Lock(ctx, path)
	if err != nil {
		return false, err
	}
	defer unlock()
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	data, err := change(old)
	if err != nil || bytes.Equal(data, old) {
		return false, err
	}
	mode := fs.FileMode(privateFile)
	info, err := os.Stat(path)
	if err == nil {
		mode = info.Mode().Perm()
	}
	err = Write(path, data, mode)
	return err == nil, err
}

// Lock waits until no other caller, in any process, holds the lock on the file at path.
// Files in one folder may share a lock, so hold one at a time.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	path, err = prepare(path)
	if err != nil {
		return nil, err
	}
	name, flag := lockFor(path)
	lock := flock.New(name, flock.SetFlag(flag))
	if _, err := lock.TryLockContext(ctx, lockInterval); err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return func() { _ = lock.Close() }, nil
}

// prepare follows a link at path and makes the file's folder.
func prepare(path string) (string, error) {
	if _, err := os.Lstat(path); err == nil {
		return filepath.EvalSymlinks(path)
	}
	return path, makeFolder(filepath.Dir(path))
}

func makeFolder(dir string) error {
	_, err := os.Stat(dir)
	parent := filepath.Dir(dir)
	if !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := makeFolder(parent); err != nil {
		return err
	}
	model, err := os.Stat(parent)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, privateFolder); err != nil { // which, unlike Mkdir, lets another process be first
		return err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return copyOwner(folder, model)
}
