// Package cli is the program's command line.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gitlab-mcp/gitlab-mcp/internal/config"
	"github.com/gitlab-mcp/gitlab-mcp/internal/credential"
	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/hook"
	"github.com/gitlab-mcp/gitlab-mcp/internal/hosting"
	"github.com/gitlab-mcp/gitlab-mcp/internal/workflow"
)

// app is what the commands share. The fields below the terminal are set by connect.
type app struct {
	version string
	terminal

	config   *config.Config
	logger   *slog.Logger
	instance *gitlab.Instance
	store    *credential.Store
	source   *credential.Source
	monitor  *hosting.Monitor // on HTTP only
}

// Run runs the program and returns its exit status.
func Run(version string, args []string, in io.Reader, out, errOut io.Writer) int {
	// With a handler for SIGPIPE, a write to a closed pipe is an error rather than the end of the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	if version == "" {
		info, _ := debug.ReadBuildInfo()
		version = cmp.Or(info, new(debug.BuildInfo)).Main.Version
	}
	a := &app{version: version, terminal: terminal{in, out, errOut}}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(out)
	root.SetErr(errOut)
	err := root.ExecuteContext(ctx)
	if a.store != nil {
		err = errors.Join(err, a.store.Close())
	}
	if err != nil {
		a.note("gitlab-mcp: %s", strings.Replace(err.Error(), context.Canceled.Error(), "interrupted", 1))
		return 1
	}
	return 0
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gitlab-mcp",
		Short: "An MCP server and a command line for GitLab",
		Long: `An MCP server and a command line for GitLab. With no command it serves MCP on stdio.

The token comes from GITLAB_TOKEN or from "login". Each flag is also a variable:
--gitlab-url is GITLAB_URL, --read-only is GITLAB_MCP_READ_ONLY, and so on.`,
		Example: `  gitlab-mcp --demo call project.list
  gitlab-mcp login
  gitlab-mcp setup claude-code`,
		Version:       a.version,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          a.run(a.serve),
	}
	config.AddFlags(root.PersistentFlags())
	root.Flags().SortFlags, root.PersistentFlags().SortFlags = false, false
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	for _, cmd := range []*cobra.Command{
		a.callCommand(), a.findCommand(), a.describeCommand(), a.doctorCommand(), a.loginCommand(), a.logoutCommand(), a.setupCommand(),
	} {
		cmd.SetUsageFunc(commandUsage)
		root.AddCommand(cmd)
	}
	return root
}

// commandUsage leaves out the settings, which would bury a command's own flags.
// It is no template, because text/template makes the linker keep every method of every package.
func commandUsage(cmd *cobra.Command) error {
	cmd.Printf("Usage:\n  %s\n\n", cmd.UseLine())
	if cmd.HasExample() {
		cmd.Printf("Examples:\n%s\n\n", cmd.Example)
	}
	cmd.Printf("Flags:\n%s\nThe settings that \"gitlab-mcp --help\" lists apply too.\n", cmd.LocalFlags().FlagUsages())
	return nil
}

// run reads the settings before a command, so that help and completion work even with bad ones.
func (a *app) run(command func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		if a.config, err = config.Load(cmd.Flags(), os.Environ()); err != nil {
			return err
		}
		if err := a.connect(); err != nil {
			return err
		}
		return command(cmd.Context(), args)
	}
}

// connect touches neither the network nor any credential.
func (a *app) connect() (err error) {
	c := a.config
	a.logger = slog.New(slog.NewTextHandler(a.errOut, &slog.HandlerOptions{Level: c.LogLevel}))
	for _, warning := range c.Warnings {
		a.note("gitlab-mcp: %s", warning)
	}
	for name, value := range c.Proxy {
		_ = os.Setenv(name, value) // net/http reads these from the environment only
	}
	if c.Demo {
		a.note("gitlab-mcp: demo mode: this is sample data, and changes last until the program ends")
		c.GitLab = gitlab.Options{URL: demo.URL, Transport: demo.New()}
		c.Token, c.TokenFile, c.TokenCommand = demo.Token, "", ""
	}
	if c.HTTP.Enabled {
		a.monitor = hosting.NewMonitor(slog.New(slog.NewJSONHandler(a.errOut, nil)))
		c.GitLab.Observe = a.monitor.GitLab
	}
	if a.instance, err = gitlab.NewInstance(c.GitLab); err != nil {
		return err
	}
	a.store = credential.NewStore(a.instance)
	a.source = credential.NewSource(c, a.store)
	return nil
}

func (a *app) engineOptions() engine.Options {
	hooks := hook.All()
	maps.Copy(hooks, workflow.All())
	options := engine.Options{
		Rules:          a.config.Rules,
		MaxResultBytes: a.config.MaxResultBytes,
		AllowedDirs:    a.config.AllowedDirs,
		Hooks:          hooks,
	}
	if a.monitor != nil {
		options.Observe = a.monitor.Action
	} else if a.config.LogLevel <= slog.LevelDebug {
		options.Observe = func(e engine.Event) {
			a.logger.Debug(
				"call",
				"action",
				e.Action.ID,
				"elapsed",
				e.Elapsed,
				"failed",
				e.Err != nil,
				"status",
				gitlab.StatusOf(e.Err),
			)
		}
	}
	return options
}

func (a *app) engine() *engine.Engine { return engine.New(a.instance, a.engineOptions()) }
