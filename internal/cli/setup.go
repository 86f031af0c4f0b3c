package cli

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitlab-mcp/gitlab-mcp/internal/setup"
)

func (a *app) setupCommand() *cobra.Command {
	var (
		name, path string
		printOnly  bool
	)
	clients := strings.Join(setup.Names(), ", ")
	cmd := &cobra.Command{
		Use:   "setup CLIENT",
		Short: "Register the server with an MCP client",
		Long: "Register the server with one of " + clients + ".\n\n" +
			"The rest of the client's file is kept. Settings from flags and the environment go\ninto the entry; a token never does, so run \"login\" too.",
		Example:   "  gitlab-mcp setup cursor --gitlab-url gitlab.example.com --read-only",
		Args:      needs("a client: " + clients),
		ValidArgs: setup.Names(),
		RunE: a.run(func(_ context.Context, args []string) error {
			client, err := setup.Named(strings.Join(args, " "))
			if err != nil {
				return err
			}
			entry := setup.Entry{Name: name, Env: a.config.Portable}
			if entry.Command, err = ownPath(); err != nil {
				return err
			}
			if printOnly {
				text, err := client.Merge(nil, entry)
				a.print("%s", strings.TrimSpace(string(text)))
				return err
			}
			return a.install(client, path, entry)
		}),
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the entry and change nothing")
	cmd.Flags().StringVar(&name, "name", "gitlab", "the entry's `name`")
	cmd.Flags().StringVar(&path, "file", "", "edit this `file` in place of the client's user-wide one")
	return cmd
}

func (a *app) install(client setup.Client, path string, entry setup.Entry) (err error) {
	if path == "" {
		if path, err = client.Path(); err != nil {
			return err
		}
	}
	changed, err := client.Install(path, entry)
	switch {
	case err != nil:
		return err
	case changed:
		a.print("Registered %q in %s. Restart %s to use it.", entry.Name, path, client.Name)
	default:
		a.print("%q is already registered in %s.", entry.Name, path)
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Env)) {
		a.print("  with %s=%s", name, entry.Env[name])
	}
	if a.config.Token != "" && !a.config.Demo {
		a.print("GITLAB_TOKEN was not written, and the client may not inherit it: run gitlab-mcp login.")
	}
	return nil
}

// ownPath is absolute, since desktop clients have a short PATH. It prefers a
// package manager's link to the file behind it, which moves with each upgrade.
func ownPath() (string, error) {
	own, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.Contains(own, "go-build") {
		return "", errors.New(
			"\"go run\" leaves no program for a client to start; use \"go install\" or \"go build\" first",
		)
	}
	link, _ := exec.LookPath("gitlab-mcp")
	linked, _ := os.Stat(link)
	if info, _ := os.Stat(own); os.SameFile(info, linked) {
		return filepath.Abs(link)
	}
	return own, nil
}
