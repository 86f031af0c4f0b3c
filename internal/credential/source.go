// Package credential finds, keeps and renews the user's token.
package credential

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/gitlab-mcp/gitlab-mcp/internal/config"
)

// loadTimeout leaves time to unlock a password manager.
const loadTimeout = time.Minute

// expiryMargin is how long before its end a token is refreshed, so that it does not end on the way.
const expiryMargin = 30 * time.Second

// Credential is a token and, for OAuth, the means to renew it.
type Credential struct {
	Token        string    `json:"token,omitempty"`
	RefreshToken string    `json:"refresh_token,omitempty"`
	ClientID     string    `json:"client_id,omitempty"`
	Expiry       time.Time `json:"expiry,omitzero"`
	Origin       string    `json:"-"` // where it was found, in words
}

func (c *Credential) expiring() bool {
	return c.RefreshToken != "" && !c.Expiry.IsZero() && time.Until(c.Expiry) < expiryMargin
}

func (c *Credential) needsRefresh(rejected string) bool {
	return c.expiring() || c.RefreshToken != "" && c.Token == rejected
}

// Source is a gitlab.TokenSource that loads its credential on first use.
type Source struct {
	load    func(ctx context.Context, rejected string) (Credential, error)
	current atomic.Pointer[Credential]
	loading singleflight.Group
}

// NewSource returns the configured credential, or else the store's, or else glab's.
func NewSource(c *config.Config, store *Store) *Source {
	return &Source{load: func(ctx context.Context, rejected string) (Credential, error) {
		switch {
		case c.Demo:
			return read("the demo", c.Token, nil)
		case c.Token != "":
			return read("GITLAB_TOKEN", c.Token, nil)
		case c.TokenFile != "":
			text, err := config.ReadText(c.TokenFile)
			return read("GITLAB_MCP_TOKEN_FILE", text, err)
		case c.TokenCommand != "":
			text, err := run(ctx, c.TokenCommand)
			return read("GITLAB_MCP_TOKEN_COMMAND", text, err)
		}
		stored, err := store.fresh(ctx, rejected)
		if err != nil || stored.Token != "" {
			return stored, err
		}
		return fromGlab(store.instance.URL(), rejected)
	}}
}

// Token implements gitlab.TokenSource.
func (s *Source) Token(ctx context.Context) (string, error) { return s.get(ctx, nil) }

// Renew implements gitlab.TokenSource.
func (s *Source) Renew(ctx context.Context, rejected string) (string, error) {
	return s.get(ctx, &rejected)
}

// Origin says where the token in use was found.
func (s *Source) Origin() string {
	c := s.current.Load()
	if c != nil {
		return c.Origin
	}
	return ""
}

func (s *Source) usable(rejected *string) *Credential {
	c := s.current.Load()
	if c != nil && !c.expiring() && (rejected == nil || *rejected != c.Token) {
		return c
	}
	return nil
}

func (s *Source) get(ctx context.Context, rejected *string) (string, error) {
	c := s.usable(rejected)
	if c != nil {
		return c.Token, nil
	}
	var stale string
	if rejected != nil {
		stale = *rejected
	}
	loaded := s.loading.DoChan("", func() (any, error) {
		current := s.usable(rejected)
		if current != nil {
			return current.Token, nil
		}
		// Others wait for this load, and an abandoned refresh would lose both tokens.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
		defer cancel()
		c, err := s.load(ctx, stale)
		if err == nil {
			s.current.Store(&c)
		}
		return c.Token, err
	})
	select {
	case result := <-loaded:
		return result.Val.(string), result.Err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func read(origin, text string, err error) (Credential, error) {
	c := Credential{Origin: origin}
	if err == nil {
		c.Token, err = Clean(text)
	}
	if err != nil {
		return c, fmt.Errorf("%s: %w", origin, err)
	}
	return c, nil
}

// Clean returns the token on the first line of a text, as it is pasted or saved.
func Clean(text string) (string, error) {
	line, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")), "\n")
	line = strings.TrimPrefix(strings.TrimPrefix(line, "export "), "GITLAB_TOKEN=")
	token := strings.TrimPrefix(strings.Trim(strings.TrimSpace(line), `"'`), "Bearer ")
	switch {
	case token == "":
		return "", errors.New("there is no token in it")
	case strings.HasPrefix(token, "${"):
		return "", errors.New("it holds a ${...} placeholder that the client did not fill in")
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", errors.New("it holds spaces or other characters that no token has; give the token alone")
	}
	return token, nil
}

// run lets the command's stderr through to the log rather than into an error, which a model reads.
func run(ctx context.Context, command string) (string, error) {
	shell, flag := "/bin/sh", "-c"
	if runtime.GOOS == "windows" {
		shell, flag = "powershell", "-Command"
	}
	var out bytes.Buffer
	cmd := exec.CommandContext(ctx, shell, flag, command)
	cmd.Stdout = &out
	cmd.Stderr = os.Stderr
	cmd.WaitDelay = time.Second
	err := cmd.Run()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) { // an agent that it started may keep the pipe
		return "", fmt.Errorf("the command failed: %w", errors.Join(ctx.Err(), err))
	}
	return out.String(), nil
}
