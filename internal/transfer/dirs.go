// Package transfer reads and writes local files, inside the folders that the operator allows.
package transfer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Dirs are the allowed folders, and perhaps single files; none means no local files.
type Dirs []string

// maxListed bounds the files of one folder.
const maxListed = 1000

// Confine returns the allowed folder that holds a path once links are resolved,
// and the path within it. Working through the folder keeps a link made meanwhile from leading out.
//
// What is hidden below a folder is out of reach, since that is where
// credentials are kept and where editors, shells and Git find commands to run.
func (d Dirs) Confine(path string) (*os.Root, string, error) {
	if len(d) == 0 {
		const remedy = "send small content as content_base64, and leave output_path out"
		return nil, "", errors.New("this server has no access to local files; " + remedy)
	}
	resolved, err := resolveLinks(path)
	if err != nil {
		return nil, "", err
	}
	refusal := "is outside the allowed folders: " + strings.Join(d, ", ") + " (GITLAB_MCP_ALLOWED_DIRS)"
	for _, allowed := range d {
		dir, err := resolveLinks(allowed)
		if err != nil {
			continue
		}
		within, err := filepath.Rel(dir, resolved)
		if err != nil || !filepath.IsLocal(within) {
			continue
		}
		hidden := hiddenPart(within)
		if hidden != "" {
			refusal = "is out of reach, because " + hidden + " is hidden. " +
				"The user can allow it by naming it in GITLAB_MCP_ALLOWED_DIRS"
			continue
		}
		info, err := os.Stat(dir)
		if err == nil && !info.IsDir() {
			within = filepath.Join(filepath.Base(dir), within)
			dir = filepath.Dir(dir)
		}
		root, err := os.OpenRoot(dir)
		return root, within, err
	}
	return nil, "", fmt.Errorf("%s %s", path, refusal)
}

// hiddenPart returns the first name in a relative path that starts with a dot.
func hiddenPart(path string) string {
	for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if strings.HasPrefix(name, ".") && name != "." {
			return name
		}
	}
	return ""
}

// resolveLinks resolves as much of a path as exists.
func resolveLinks(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		resolved, err = resolveLinks(filepath.Dir(path))
		resolved = filepath.Join(resolved, filepath.Base(path))
	}
	return resolved, err
}

// Open opens a regular file inside the allowed folders, and returns its size.
func (d Dirs) Open(path string) (*os.File, int64, error) {
	root, within, err := d.Confine(path)
	if err != nil {
		return nil, 0, err
	}
	defer root.Close()
	info, err := root.Stat(within)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := root.Open(within)
	return file, info.Size(), err
}

// List returns the regular files below a folder inside the allowed ones, as paths relative to it with forward slashes.
func (d Dirs) List(dir string) (files []string, err error) {
	root, within, err := d.Confine(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	folder, err := fs.Sub(root.FS(), filepath.ToSlash(within))
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("cannot list %s: %w", dir, err)
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case len(files) > maxListed:
			return fmt.Errorf("%s holds more than %d files", dir, maxListed)
		case entry.Type().IsRegular():
			files = append(files, path)
		}
		return nil
	})
	return files, err
}
