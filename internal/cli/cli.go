// Package cli is the program's command line.
package cli

import (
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
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gitlab-mcp/gitlab-mcp/internal/config"
	"github.com/gitlab-mcp/gitlab-mcp/internal/credential"
	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/hook"
	"github.com/gitlab-mcp/gitlab-mcp/internal/hosting"
	"github.com/gitlab-mcp/gitlab-mcp/internal/workflow"
)

// The exit statuses beside 0.
const (
	statusFailed     = 1
	statusUnfinished = 8 // a pipeline or job has yet to end
)

// errUnfinished is wrapped in the errors that exit with statusUnfinished.
var errUnfinished = errors.New("has not finished")

// app is what the commands share. The fields from config on are set by load and connect.
type app struct {
	version string
	terminal
	settings *pflag.FlagSet

	config   *config.Config
	logger   *slog.Logger
	instance *gitlab.Instance
	store    *credential.Store
	source   *credential.Source
	monitor  *hosting.Monitor // on HTTP only
}

// Run runs the program and returns its exit status, which is 0 only if all was done and printed.
func Run(version string, args []string, in io.Reader, out, errOut io.Writer) int {
	ctx, stop := untilSignal()
	defer stop()
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	a := &app{version: version, terminal: newTerminal(in, out, errOut)}
	root := a.rootCommand()
	root.SetArgs(a.route(root, args))
	root.SetOut(a.printed)
	root.SetErr(errOut)
	err := root.ExecuteContext(ctx)
	if a.store != nil {
		err = errors.Join(err, a.store.Close())
	}
	return a.exitStatus(err)
}

// untilSignal returns a context that ends with the first signal, so that a call can still say what it did.
// A later signal ends the program at once.
func untilSignal() (context.Context, context.CancelFunc) {
	// With a handler for SIGPIPE, a write to a closed pipe is an error rather than the end of the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	// One signal often comes twice: sent to the process group, and passed on by a launcher such as npx.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	return ctx, stop
}

func (a *app) exitStatus(err error) int {
	unprinted := a.printed.err
	if err != nil && (unprinted == nil || !errors.Is(err, unprinted)) {
		a.note("gitlab-mcp: %s", strings.Replace(err.Error(), context.Canceled.Error(), "interrupted", 1))
	}
	if unprinted != nil && !errors.Is(unprinted, syscall.EPIPE) { // a reader such as head has had enough
		a.note("gitlab-mcp: the output is incomplete: %v", unprinted)
	}
	switch {
	case err == nil && unprinted == nil:
		return 0
	case errors.Is(err, errUnfinished) && unprinted == nil:
		return statusUnfinished
	}
	return statusFailed
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "gitlab-mcp",
		Version:           a.version,
		SilenceErrors:     true,
		SilenceUsage:      true,
		ValidArgsFunction: completeDomains,
		RunE:              a.run(a.serve),
	}
	a.settings = root.PersistentFlags()
	a.settings.SortFlags = false
	config.AddFlags(a.settings)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.SetHelpFunc(a.printHelp)
	root.AddCommand(
		a.callCommand(),
		a.findCommand(),
		a.describeCommand(),
		a.doctorCommand(),
		a.loginCommand(),
		a.logoutCommand(),
		a.setupCommand(),
		a.settingsCommand(),
	)
	return root
}

// run reads the settings before a command, so that help and completion work even with bad ones.
func (a *app) run(command func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := a.load(); err != nil {
			return err
		}
		if err := a.connect(); err != nil {
			return err
		}
		return command(cmd.Context(), args)
	}
}

func (a *app) load() (err error) {
	a.config, err = config.Load(a.settings, os.Environ())
	return err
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
		a.note("gitlab-mcp: demo mode: this is sample data, and no change outlasts the program")
		c.GitLab = gitlab.Options{URL: demo.URL, Transport: demo.New()}
		c.Token = demo.Token
		c.TokenFile = ""
		c.TokenCommand = ""
	}
	if c.HTTP.Enabled {
		a.monitor = hosting.NewMonitor(slog.New(slog.NewJSONHandler(a.errOut, nil)))
		c.GitLab.Observe = a.monitor.GitLab
	}
	a.instance, err = gitlab.NewInstance(c.GitLab)
	if err != nil {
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
		options.Observe = a.logCall
	}
	return options
}

func (a *app) logCall(e engine.Event) {
	a.logger.Debug("call",
		slog.String("action", e.Action.ID),
		slog.Duration("elapsed", e.Elapsed),
		slog.Bool("failed", e.Err != nil),
		slog.Int("status", gitlab.StatusOf(e.Err)),
	)
}

func (a *app) engine() *engine.Engine { return engine.New(a.instance, a.engineOptions()) }
