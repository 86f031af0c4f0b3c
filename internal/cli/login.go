package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/gitlab-mcp/gitlab-mcp/internal/credential"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// loginFlags are the flags of the login command.
type loginFlags struct {
	clientID   string
	device     bool
	noKeyStore bool
}

func (a *app) loginCommand() *cobra.Command {
	var flags loginFlags
	cmd := &cobra.Command{
		Use:   "login",
		Short: "Store a token, or sign in with OAuth",
		Long: "Store an access token from a hidden prompt or stdin, or sign in with OAuth.\n\n" +
			"OAuth needs an application in GitLab (User settings > Applications) that is not confidential, with the " +
			"scope api and the redirect URI " + credential.RedirectURI + ". With --read-only the scope is read_api.",
		Example: `  gitlab-mcp login --gitlab-url gitlab.example.com
  gitlab-mcp login < token.txt
  gitlab-mcp login --client-id APPLICATION_ID`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			// The argument is not repeated, since it may be the token.
			return errors.New("login takes no arguments: give the token at the prompt or on stdin, " +
				"and the instance with --gitlab-url")
		},
		RunE: a.run(func(ctx context.Context, _ []string) error { return a.logIn(ctx, flags) }),
	}
	cmd.Flags().StringVar(&flags.clientID, "client-id", "", "sign in through the OAuth application with this `id`")
	cmd.Flags().BoolVar(&flags.device, "device", false, "with --client-id: enter a code in a browser on any machine")
	cmd.Flags().BoolVar(&flags.noKeyStore, "no-key-store", false, "keep the credential in a file only you can read")
	return cmd
}

func (a *app) logIn(ctx context.Context, flags loginFlags) error {
	if a.config.Demo {
		return errors.New("the demo needs no login")
	}
	if err := a.reach(ctx); err != nil {
		return err
	}
	login, err := a.obtain(ctx, flags)
	if err != nil {
		return err
	}
	profile := a.profile(ctx, gitlab.StaticToken(login.Token))
	if err := a.unusable(profile); err != nil {
		return fmt.Errorf("nothing was stored: %w", err)
	}
	where, err := a.store.Save(ctx, login, !flags.noKeyStore)
	if err != nil {
		return err
	}

	a.say("Logged in to %s as %s. The credential is in %s.", a.instance.URL(), userOf(profile), where)
	if a.config.Token+a.config.TokenFile+a.config.TokenCommand != "" {
		a.note("A token is also set by GITLAB_TOKEN, a token file or a token command, and that one is used first.")
	}
	if !a.instance.IsDotCom() && os.Getenv("GITLAB_URL") == "" {
		a.say("Actions in a checkout of this instance find it by themselves. "+
			"Elsewhere, and for setup, set GITLAB_URL=%s or pass --gitlab-url.", a.instance.URL())
	}
	a.say("Next: gitlab-mcp setup CLIENT")
	return nil
}

func (a *app) obtain(ctx context.Context, flags loginFlags) (login credential.Credential, err error) {
	oauth := credential.OAuth{Instance: a.instance, ClientID: flags.clientID, Scope: a.scope()}
	switch {
	case flags.device && flags.clientID == "":
		return login, errors.New("--device needs --client-id; see gitlab-mcp login --help")
	case flags.device:
		return oauth.Device(ctx, func(address, code string) { a.note("Open %s and enter the code %s", address, code) })
	case flags.clientID != "":
		return oauth.Browser(ctx, func(address string) {
			a.note("Sign in at this address (without a browser here, use --device):\n%s", address)
			openBrowser(address)
		})
	}
	text, err := a.askHidden(ctx, "Create a token at "+a.tokenPage()+"\nPaste it here (it stays hidden): ")
	if err != nil {
		return login, err
	}
	login.Token, err = credential.Clean(text)
	if err != nil {
		return login, fmt.Errorf("the input: %w", err)
	}
	return login, nil
}

func (a *app) scope() string {
	if a.config.Rules.ReadOnly {
		return "read_api"
	}
	return "api"
}

func (a *app) tokenPage() string {
	return a.instance.URL().String() + "/-/user_settings/personal_access_tokens?name=gitlab-mcp&scopes=" + a.scope()
}

// openBrowser may fail in silence, since the address is printed too.
func openBrowser(address string) {
	command := []string{"xdg-open"}
	switch {
	case os.Getenv("BROWSER") != "":
		command = []string{os.Getenv("BROWSER")}
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	go func() { _ = exec.Command(command[0], append(command[1:], address)...).Run() }()
}

func (a *app) logoutCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "logout",
		Short: "Drop the stored credential",
		Args:  cobra.NoArgs,
		RunE:  a.run(a.logOut),
	}
}

func (a *app) logOut(ctx context.Context, _ []string) error {
	login, err := a.store.Delete(ctx)
	if err != nil {
		return err
	}
	revoked := login.ClientID != "" && credential.Revoke(ctx, a.instance, login) == nil
	switch {
	case login.Origin == "":
		a.say("No credential is stored for %s.", a.instance.URL())
	case revoked:
		a.say("Logged out of %s, and revoked the token.", a.instance.URL())
	default:
		a.say("Logged out of %s. The token itself stays valid until you revoke it there.", a.instance.URL())
	}
	return nil
}
