package cli

// This file finds the program that a client is to start.

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/atomicfile"
)

// ownPath is absolute, since desktop clients have a short PATH. It prefers a
// package manager's link to the file behind it, which moves with each upgrade.
func ownPath() (string, error) {
	own, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.Contains(own, "go-build") {
		return "", errors.New(`"go run" leaves no program for a client to start; use "go install" or "go build" first`)
	}
	link, _ := exec.LookPath("gitlab-mcp")
	linkInfo, _ := os.Stat(link)
	ownInfo, _ := os.Stat(own)
	if os.SameFile(ownInfo, linkInfo) {
		return filepath.Abs(link)
	}
	return own, nil
}

// isInCache reports whether npx, or pnpm's, Yarn's or Bun's equal, has unpacked the program for one run.
func isInCache(path string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), func(folder string) bool {
		return folder == "_npx" || folder == "dlx" || strings.HasPrefix(folder, "dlx-") ||
			strings.HasPrefix(folder, "bunx-")
	})
}

// lastingPath returns ownPath, or in place of a cache's path that of a copy, which it makes unless told not to.
// An entry that ran npx would need Node on the client's PATH and the registry at each start.
func (a *app) lastingPath(dryRun bool) (string, error) {
	own, err := ownPath()
	if err != nil || !isInCache(own) {
		return own, err
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	lasting := filepath.Join(dir, "gitlab-mcp", "bin", filepath.Base(own))
	if dryRun {
		a.note("This program is in a cache. Without --print, setup copies it to %s.", lasting)
		return lasting, nil
	}
	if err := copyProgram(own, lasting); err != nil {
		return "", fmt.Errorf("the program could not be copied out of its cache (quit the clients that run it): %w",
			err)
	}
	a.say("Copied the program out of its cache, to %s. To upgrade it, run setup again.", lasting)
	return lasting, nil
}

func copyProgram(from, to string) error {
	program, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	// Windows refuses to replace a running program, so an equal copy stays.
	present, _ := os.ReadFile(to)
	if slices.Equal(present, program) {
		return nil
	}
	return atomicfile.Write(to, program, 0o755)
}
