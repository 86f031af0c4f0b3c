package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gitlab-mcp/gitlab-mcp/internal/account"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

const (
	expiresSoon   = 14 * 24 * time.Hour
	probeInterval = 100 * time.Millisecond
)

type finding struct {
	Check  string `json:"check"`
	Status string `json:"status"` // ok, warn or fail
	Detail string `json:"detail"`
}

type diagnosis struct {
	Checks []finding `json:"checks"`
	OK     bool      `json:"ok"`
}

// A report takes one finding.
type report func(check, status, format string, a ...any)

func (a *app) doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the connection and the token, and say how to mend them",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.connectInCheckout(cmd.Context()); err != nil {
				return err
			}
			return a.diagnose(cmd.Context(), asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) diagnose(ctx context.Context, asJSON bool) error {
	var findings []finding
	var failure error
	add := func(check, status, format string, args ...any) {
		f := finding{Check: check, Status: status, Detail: fmt.Sprintf(format, args...)}
		findings = append(findings, f)
		if !asJSON {
			a.printColumns("", [][2]string{{fmt.Sprintf("%-4s  %-7s", status, check), f.Detail}})
		}
		if status == "fail" {
			failure = fmt.Errorf("the %s check failed", check)
		}
	}
	if a.checkConnection(ctx, add) {
		a.checkToken(ctx, add)
	}
	a.checkClients(ctx, add)
	failure = cmp.Or(ctx.Err(), failure)
	if asJSON {
		return errors.Join(a.printJSON(diagnosis{Checks: findings, OK: failure == nil}), failure)
	}
	return failure
}

func (a *app) checkConnection(ctx context.Context, add report) bool {
	root := a.instance.URL()
	proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: root})
	if proxy != nil && !a.config.Demo {
		add("proxy", "ok", "through %s://%s", proxy.Scheme, proxy.Host)
	} else {
		add("proxy", "ok", "none")
	}
	if err := a.reach(ctx); err != nil {
		add("url", "fail", "%v", err)
		return false
	}
	add("url", "ok", "%s answers as GitLab", root)
	switch {
	case a.config.Demo:
	case root.Scheme == "http":
		add("tls", "warn", "none, so the token travels in the clear; "+
			"begin GITLAB_URL with https:// if the instance has it")
	case a.config.GitLab.SkipTLSVerify:
		add("tls", "warn", "the certificate is not checked; "+
			"set GITLAB_MCP_CA_FILE in place of GITLAB_MCP_SKIP_TLS_VERIFY")
	default:
		add("tls", "ok", "the certificate is trusted")
	}
	return true
}

// reach checks without a credential that GitLab's API answers; it refuses this route to strangers.
func (a *app) reach(ctx context.Context) error {
	_, err := a.instance.Client(nil).Do(ctx, &gitlab.Request{Method: http.MethodGet, Path: "/api/v4/user"})
	refusal, refused := errors.AsType[*gitlab.Error](err)
	switch {
	case !refused || refusal.Code == gitlab.CodeNotGitLab:
	case refusal.Status == http.StatusUnauthorized, refusal.Status == http.StatusForbidden:
		return nil
	case refusal.Status == http.StatusNotFound:
		return fmt.Errorf("there is no GitLab API at %s/api/v4; "+
			"set GITLAB_URL to the instance's own address, without a group or project", a.instance.URL())
	}
	return err
}

// profile detects everything, whatever the settings force or ignore, and outwaits a slow GitLab.
func (a *app) profile(ctx context.Context, source gitlab.TokenSource) account.Profile {
	session := engine.New(a.instance, engine.Options{}).Session(source)
	for errors.Is(session.Profile(ctx).Err, account.ErrProbing) && ctx.Err() == nil {
		time.Sleep(probeInterval)
	}
	return session.Profile(ctx)
}

// userOf names whose credential it is.
func userOf(p account.Profile) string {
	return cmp.Or(p.Username, "an unnamed user (the token lacks the permission User: Read)")
}

// unusable says why a credential cannot work, and how to get one that can.
func (a *app) unusable(p account.Profile) error {
	refusal, refused := errors.AsType[*gitlab.Error](p.Err)
	lacksScope := len(p.Scopes) > 0 && !slices.ContainsFunc(p.Scopes, reachesAPI)
	switch {
	case refused && refusal.Status == http.StatusUnauthorized:
		return fmt.Errorf("the token is expired, revoked, mistyped or for another instance: create one at %s (%w)",
			a.tokenPage(), p.Err)
	case refused && refusal.Code == "insufficient_scope", lacksScope:
		return fmt.Errorf("the token has neither the api nor the read_api scope: create one at %s. "+
			"An MCP client that registers itself with GitLab only gets the mcp scope; "+
			"for OAuth, register an application with api or read_api and run gitlab-mcp login --client-id ID",
			a.tokenPage())
	}
	return p.Err
}

func reachesAPI(scope string) bool {
	return scope == "api" || scope == "read_api" || scope == "granular"
}

func (a *app) checkToken(ctx context.Context, add report) {
	token, err := a.source.Token(ctx)
	if err != nil {
		add("token", "fail", "%v", err)
		return
	}
	if token == "" {
		add("token", "warn", "none, so only public projects can be read; run gitlab-mcp login, or set GITLAB_TOKEN")
		return
	}
	p := a.profile(ctx, a.source)
	if err := a.unusable(p); err != nil {
		add("token", "fail", "from %s: %v", a.source.Origin(), err)
		return
	}
	add("token", "ok", "%s, from %s", userOf(p), a.source.Origin())
	a.checkScopes(p, add)
	a.checkExpiry(p, add)
	checkVersion(p.Version, add)
	a.checkTier(p, add)
}

func (a *app) checkScopes(p account.Profile, add report) {
	scopes := strings.Join(p.Scopes, ", ")
	switch {
	case p.FineGrained:
		add("scopes", "ok", "fine-grained: GitLab names any permission that a call lacks")
	case p.ReadOnlyToken && !a.config.Rules.ReadOnly:
		const withheld = "%s, so actions that write are withheld; for those, create a token at %s"
		add("scopes", "warn", withheld, scopes, a.tokenPage())
	default:
		add("scopes", "ok", "%s", cmp.Or(scopes, "not reported for this kind of token"))
	}
}

func (a *app) checkExpiry(p account.Profile, add report) {
	expiry, err := time.Parse(time.DateOnly, p.ExpiresAt)
	if err == nil && time.Until(expiry) < expiresSoon {
		add("expiry", "warn", "%s, which is soon; create a new token at %s", p.ExpiresAt, a.tokenPage())
	} else {
		add("expiry", "ok", "%s", cmp.Or(p.ExpiresAt, "none reported"))
	}
}

func (a *app) checkTier(p account.Profile, add report) {
	switch forced := a.config.Rules.Tier; {
	case forced != nil:
		add("tier", "ok", "%s, set by GITLAB_MCP_TIER", *forced)
	case p.TierUnknown && p.Tier > catalog.Free:
		add("tier", "ok", "at least %s, so the tool lists are that tier's; GitLab decides on higher ones", p.Tier)
	case p.TierUnknown:
		add("tier", "warn", "cannot be read, so the tool lists are Free's; "+
			"set GITLAB_MCP_TIER if you have premium or ultimate")
	default:
		add("tier", "ok", "%s, on GitLab %s", p.Tier, cmp.Or(p.Version, "of unknown version"))
	}
}
