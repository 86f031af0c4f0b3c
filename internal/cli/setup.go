package cli

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gitlab-mcp/gitlab-mcp/internal/setup"
)

// setupFlags are the flags of the setup command.
type setupFlags struct {
	name      string
	file      string
	url       string
	bearerEnv string
	printOnly bool
}

func (a *app) setupCommand() *cobra.Command {
	var flags setupFlags
	clients := strings.Join(setup.Names(), ", ")
	cmd := &cobra.Command{
		Use:   "setup CLIENT",
		Short: "Register the server with an MCP client",
		Long: "Register the server with one of these clients:\n" + clients + ".\n\n" +
			"The rest of the client's file is kept. Settings from flags and the environment " +
			"go into the entry; a token never does, so run \"login\" too.",
		Example: "  gitlab-mcp setup cursor --gitlab-url gitlab.example.com --read-only\n" +
			"  gitlab-mcp setup codex --url https://mcp.example.com/mcp",
		Args:      needs("a client: " + clients),
		ValidArgs: setup.Names(),
		RunE: a.run(func(ctx context.Context, args []string) error {
			return a.setUp(ctx, strings.Join(args, " "), flags)
		}),
	}
	cmd.Flags().BoolVar(&flags.printOnly, "print", false, "print the entry and change nothing")
	cmd.Flags().StringVar(&flags.name, "name", "gitlab", "the entry's `name`")
	cmd.Flags().StringVar(&flags.file, "file", "", "edit this `file` in place of the client's own")
	cmd.Flags().StringVar(&flags.url, "url", "", "register the hosted server at this `url`")
	cmd.Flags().StringVar(&flags.bearerEnv, "bearer-env", "", "with --url: send the token in this `variable`")
	return cmd
}

func (a *app) setUp(ctx context.Context, clientName string, flags setupFlags) error {
	client, err := setup.Named(clientName)
	if err != nil {
		return err
	}
	makeEntry := a.localEntry
	if flags.url != "" {
		makeEntry = a.hostedEntry
	}
	entry, err := makeEntry(flags)
	if err != nil {
		return err
	}
	text, err := client.Merge(nil, entry)
	if err != nil {
		return err
	}
	if flags.printOnly {
		a.print("%s", strings.TrimSpace(string(text)))
		return nil
	}

	files := []setup.File{{Client: client, Path: flags.file}}
	if flags.file == "" {
		files, err = client.Files()
		if err != nil {
			return err
		}
	}
	for _, file := range files {
		changed, err := file.Install(ctx, entry)
		switch {
		case err != nil:
			return err
		case changed:
			a.say("Registered %q in %s. Restart %s to use it.", entry.Name, file.Path, client.Name)
		default:
			a.say("%q is already registered in %s.", entry.Name, file.Path)
		}
	}
	a.explainEntry(client, entry)
	return nil
}

func (a *app) localEntry(flags setupFlags) (setup.Entry, error) {
	if flags.bearerEnv != "" {
		return setup.Entry{}, errors.New("--bearer-env is for a hosted server; add --url")
	}
	command, err := a.lastingPath(flags.printOnly)
	entry := setup.Entry{Name: flags.name, Command: command, Env: maps.Clone(a.config.Portable)}
	if a.config.Demo {
		return entry, err
	}
	for _, name := range []string{"GITLAB_TOKEN", "GITLAB_MCP_HEADERS"} {
		if os.Getenv(name) != "" {
			entry.Secrets = append(entry.Secrets, name)
		}
	}
	// A secret is passed on only together with the instance that it is for.
	if entry.Secrets != nil && entry.Env["GITLAB_URL"] == "" {
		entry.Env["GITLAB_URL"] = a.instance.URL().String()
	}
	return entry, err
}

func (a *app) hostedEntry(flags setupFlags) (setup.Entry, error) {
	address := strings.TrimSpace(flags.url)
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	hosted, err := url.Parse(address)
	if err != nil || hosted.Host == "" || hosted.User != nil || hosted.RawQuery != "" {
		return setup.Entry{}, errors.New("--url must be an address such as https://mcp.example.com/mcp, with no secret")
	}
	loopback := hosted.Hostname() == "localhost" || net.ParseIP(hosted.Hostname()).IsLoopback()
	if hosted.Scheme != "https" && (hosted.Scheme != "http" || !loopback) {
		return setup.Entry{}, errors.New("--url must begin with https://, or the token would travel in the clear")
	}
	if !regexp.MustCompile(`^([A-Z_][A-Z0-9_]*)?$`).MatchString(flags.bearerEnv) {
		return setup.Entry{}, errors.New("--bearer-env takes a variable's name, such as GITLAB_TOKEN, not its value")
	}

	hosted.Path = strings.TrimSuffix(hosted.Path, "/")
	if hosted.Path == "" {
		hosted.Path = "/mcp"
	}
	rules := a.config.Rules
	if rules.SafeMode || rules.Exclude != nil || rules.Namespaces != nil {
		return setup.Entry{}, errors.New("of the restrictions, only --read-only can hold for a hosted server; " +
			"its operator sets the others")
	}
	if rules.ReadOnly && !strings.HasSuffix(hosted.Path, "/readonly") {
		hosted.Path += "/readonly"
	}
	return setup.Entry{Name: flags.name, URL: hosted.String(), BearerEnv: flags.bearerEnv}, nil
}

func (a *app) explainEntry(client setup.Client, entry setup.Entry) {
	if entry.URL != "" {
		a.print("  at %s, whose operator chooses the instance and the settings", entry.URL)
		return
	}
	values, missing := client.Variables(entry)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		a.print("  with %s=%s", name, values[name])
	}
	for _, name := range missing {
		remedy := "put it in a file and add --env-file"
		if name == "GITLAB_TOKEN" {
			remedy = "run gitlab-mcp login"
		}
		a.say("%s was not written, and the client may not inherit it: %s.", name, remedy)
	}
}
