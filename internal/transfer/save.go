package transfer

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Destination is a checked place for one download. Close it when done.
type Destination struct {
	root      *os.Root
	within    string
	overwrite bool
}

// Saved tells of a file that was written whole.
type Saved struct {
	Path   string `json:"output_path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// Destination checks that a file may be written at path, and writes nothing yet.
func (d Dirs) Destination(path string, overwrite bool) (*Destination, error) {
	root, within, err := d.Confine(path)
	if err != nil {
		return nil, err
	}
	info, err := root.Lstat(within)
	switch {
	case err == nil && !info.Mode().IsRegular():
		err = fmt.Errorf("output_path must name a file, and %s is not one", path)
	case err == nil && !overwrite:
		err = fmt.Errorf("%s exists; choose another output_path, or set overwrite to true", path)
	default:
		return &Destination{root, within, overwrite}, nil
	}
	return nil, errors.Join(err, root.Close())
}

// Close releases the folder.
func (d *Destination) Close() error { return d.root.Close() }

// Save gives the file its name only once it is whole. If it fails, it leaves nothing behind, not even a folder.
func (d *Destination) Save(body io.Reader) (saved Saved, err error) {
	folder := filepath.Dir(d.within)
	made := d.missingFolders(folder)
	defer func() {
		if err != nil {
			for _, dir := range made {
				_ = d.root.Remove(dir) // which spares one that something else has filled
			}
		}
	}()
	if err := d.root.MkdirAll(folder, 0o755); err != nil {
		return saved, err
	}
	temporary := filepath.Join(folder, "."+rand.Text()+".part")
	file, err := d.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return saved, err
	}
	defer func() { _ = d.root.Remove(temporary) }()
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, sum), body)
	err = errors.Join(err, file.Close())
	if err != nil {
		return saved, err
	}
	saved = Saved{filepath.Join(d.root.Name(), d.within), size, hex.EncodeToString(sum.Sum(nil))}
	if d.overwrite {
		return saved, d.root.Rename(temporary, d.within)
	}
	return saved, d.root.Link(temporary, d.within) // fails if the name was taken meanwhile
}

// missingFolders returns the folder and its parents as far as they do not exist, innermost first.
func (d *Destination) missingFolders(folder string) []string {
	if _, err := d.root.Lstat(folder); !errors.Is(err, fs.ErrNotExist) || folder == "." {
		return nil
	}
	return slices.Insert(d.missingFolders(filepath.Dir(folder)), 0, folder)
}
