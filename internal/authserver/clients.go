package authserver

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

const (
	maxName         = 80   // characters
	maxRedirectURI  = 512  // bytes
	maxRegistration = 2048 // bytes of all redirect URIs together, since the client id holds them

	noSecret = "none"
)

var (
	grantTypes  = []string{"authorization_code", "refresh_token"}
	authMethods = []string{noSecret, "client_secret_basic", "client_secret_post"}
)

// A client is a program that asks for tokens. A registered one is sealed in its own id.
type client struct {
	Name         string   `json:"n,omitempty"`
	RedirectURIs []string `json:"r"`
	HasSecret    bool     `json:"s,omitempty"`

	publisher string // the host of its metadata document, if it has one
}

// clientMetadata is what a client says of itself, when it registers or in its document (RFC 7591).
type clientMetadata struct {
	ClientID     string   `json:"client_id"`
	Name         string   `json:"client_name,omitempty"`
	RedirectURIs []string `json:"redirect_uris"`
	AuthMethod   string   `json:"token_endpoint_auth_method"`
}

type registration struct {
	clientMetadata
	IssuedAt      int64    `json:"client_id_issued_at"`
	Secret        string   `json:"client_secret,omitempty"`
	SecretExpiry  *int64   `json:"client_secret_expires_at,omitempty"` // 0 is never
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
}

// register answers with what was registered, which may be less than the client asked for.
func (s *Server) register(r *http.Request) (*registration, *oauthError) {
	var asked clientMetadata
	if json.NewDecoder(r.Body).Decode(&asked) != nil {
		return nil, badRequest("invalid_client_metadata", "send the client's metadata as a JSON object")
	}
	method := cmp.Or(asked.AuthMethod, noSecret)
	if !slices.Contains(authMethods, method) {
		return nil, badRequest("invalid_client_metadata",
			"token_endpoint_auth_method must be one of "+strings.Join(authMethods, ", "))
	}
	c := asked.client()
	c.HasSecret = method != noSecret
	if len(c.RedirectURIs) == 0 || len(strings.Join(c.RedirectURIs, "")) > maxRegistration {
		return nil, badRequest("invalid_redirect_uri", "redirect_uris needs an https address, or an http one on "+
			"loopback, without a fragment; each may have 512 bytes, and all together 2048")
	}
	id := seal(s.keys, forClient, forever, c)
	registered := &registration{
		clientMetadata: clientMetadata{ClientID: id, Name: c.Name, RedirectURIs: c.RedirectURIs, AuthMethod: method},
		IssuedAt:       s.opts.Now().Unix(),
		GrantTypes:     grantTypes,
		ResponseTypes:  []string{"code"},
	}
	if c.HasSecret {
		registered.Secret = seal(s.keys, forSecret, forever, digest(id))
		registered.SecretExpiry = new(int64)
	}
	return registered, nil
}

// client leaves out the redirect URIs that may not be used: editors list a private scheme beside their loopback one.
func (m clientMetadata) client() client {
	c := client{Name: displayName(m.Name)}
	for _, address := range m.RedirectURIs {
		if isRedirectURI(address) {
			c.RedirectURIs = append(c.RedirectURIs, address)
		}
	}
	return c
}

// displayName drops what could hide or reorder the words around a name.
func displayName(name string) string {
	name = strings.Join(strings.Fields(name), " ")
	visible := slices.DeleteFunc([]rune(name), func(c rune) bool { return !unicode.IsGraphic(c) })
	return string(visible[:min(len(visible), maxName)])
}

// isRedirectURI takes printable ASCII only, so that browsers read the host as we do and users see it as it is.
func isRedirectURI(address string) bool {
	isOdd := func(c rune) bool { return c <= ' ' || c > '~' || c == '\\' || c == '#' }
	if len(address) > maxRedirectURI || strings.ContainsFunc(address, isOdd) {
		return false
	}
	u, err := url.Parse(address)
	return err == nil && u.User == nil && isSecure(u) && !strings.ContainsFunc(u.Host, isOdd)
}

func isSecure(u *url.URL) bool {
	return u.Scheme == "https" && u.Hostname() != "" || u.Scheme == "http" && isLoopback(u)
}

func isLoopback(u *url.URL) bool {
	address, err := netip.ParseAddr(u.Hostname())
	return err == nil && address.IsLoopback() || u.Hostname() == "localhost"
}

// redirectURI returns the address to answer at, if the client registered it. A client with only one need not name it.
func (c client) redirectURI(asked string) (string, bool) {
	if asked == "" && len(c.RedirectURIs) == 1 {
		return c.RedirectURIs[0], true
	}
	matches := func(registered string) bool { return withoutLoopbackPort(registered) == withoutLoopbackPort(asked) }
	return asked, isRedirectURI(asked) && slices.ContainsFunc(c.RedirectURIs, matches)
}

// withoutLoopbackPort serves programs on the user's computer, which listen on whichever port is free (RFC 8252).
func withoutLoopbackPort(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" || !isLoopback(u) {
		return address
	}
	return strings.Replace(address, u.Host, strings.TrimSuffix(u.Host, ":"+u.Port()), 1)
}

func (s *Server) namesDocument(clientID string) bool {
	return s.documents != nil && strings.HasPrefix(clientID, "https://")
}

func (s *Server) findClient(ctx context.Context, id string) (client, *oauthError) {
	if s.namesDocument(id) {
		c, err := s.documents.client(ctx, id)
		if err != nil {
			s.opts.Logger.Warn("a client's metadata document was refused", "error", err)
			return c, badRequest("invalid_client", "the client's metadata document "+documentProblem(err))
		}
		return c, nil
	}
	c, err := open[client](s.keys, forClient, id)
	if err != nil {
		return c, badRequest("invalid_client",
			"this client is not registered here; sign out of this server in the client, then sign in again")
	}
	return c, nil
}

// authenticate returns the digest of the id of the client that sent a form.
func (s *Server) authenticate(r *http.Request, form url.Values) (string, *oauthError) {
	refused := &oauthError{http.StatusUnauthorized, "invalid_client", "the client is unknown, or its secret is wrong"}
	id := form.Get("client_id")
	secret := form.Get("client_secret")
	user, password, isBasic := r.BasicAuth()
	if isBasic {
		user, _ = url.QueryUnescape(user)
		if secret != "" || id != "" && id != user {
			return "", badRequest("invalid_request", "the client is named in both the header and the body")
		}
		id = user
		secret, _ = url.QueryUnescape(password)
	}
	if s.namesDocument(id) {
		return digest(id), nil // the code or token shows that the document was checked
	}
	c, err := open[client](s.keys, forClient, id)
	if err != nil {
		return "", refused
	}
	if c.HasSecret {
		owner, err := open[string](s.keys, forSecret, secret)
		if err != nil || owner != digest(id) {
			return "", refused
		}
	}
	return digest(id), nil
}
