package authserver

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// The scopes are GitLab's own.
const (
	ScopeWrite = "api"
	ScopeRead  = "read_api"
)

// A Resource is an MCP endpoint that tokens are issued for, by its path below the issuer.
type Resource string

// The resources. A token for Full is also good at ReadOnly, but not the other way round.
const (
	Full     Resource = "/mcp"
	ReadOnly Resource = "/mcp/readonly"
)

// ResourceAt returns the endpoint that a path leads to.
func ResourceAt(path string) (Resource, bool) {
	switch strings.TrimSuffix(path, "/") {
	case "", string(Full):
		return Full, true
	case string(ReadOnly):
		return ReadOnly, true
	}
	return "", false
}

func (r Resource) covers(other Resource) bool { return r == other || r == Full }

// A grant is what a user lets one client do. Every code and token holds one.
type grant struct {
	Client   string   `json:"c"` // the digest of its id
	Audience Resource `json:"a"`
	Scope    string   `json:"s"`
}

// narrow applies a request's resource and scope parameters, which can only take away.
// Scopes that are not ours are ignored, since clients add their own; the token's answer says what was granted.
func (s *Server) narrow(g grant, params url.Values) (grant, *oauthError) {
	var asked []Resource
	for _, address := range params["resource"] {
		if address == "" {
			continue
		}
		resource, ok := s.resourceNamed(address)
		if !ok || !g.Audience.covers(resource) {
			return g, badRequest("invalid_target", "the resource must be "+s.opts.Issuer+string(g.Audience))
		}
		asked = append(asked, resource)
	}
	if len(asked) > 0 && !slices.Contains(asked, Full) {
		g.Audience = ReadOnly
	}
	scopes := strings.Fields(params.Get("scope"))
	asksToRead := slices.Contains(scopes, ScopeRead) && !slices.Contains(scopes, ScopeWrite)
	if asksToRead || g.Audience == ReadOnly || s.opts.ReadOnly {
		g.Scope = ScopeRead
	}
	return g, nil
}

func (s *Server) resourceNamed(address string) (Resource, bool) {
	issuer, _ := url.Parse(s.opts.Issuer)
	u, err := url.Parse(address)
	if err != nil || u.User != nil || strings.Contains(address, "#") || originOf(u) != originOf(issuer) {
		return "", false
	}
	path, isBelow := strings.CutPrefix(u.Path, issuer.Path)
	if !isBelow {
		return "", false
	}
	return ResourceAt(path)
}

func originOf(u *url.URL) string {
	origin := strings.ToLower(u.Scheme + "://" + u.Host)
	if u.Scheme == "https" {
		return strings.TrimSuffix(origin, ":443")
	}
	return origin
}

// Access is what an access token lets its bearer do.
type Access struct {
	GitLabToken string
	ReadOnly    bool
}

// Open checks an access token that was presented at a resource. Its error is fit to show to the client.
func (s *Server) Open(accessToken string, at Resource) (Access, error) {
	content, err := open[tokenContent](s.keys, forAccess, accessToken)
	if err != nil {
		return Access{}, fmt.Errorf("the access token %w", err)
	}
	if !content.Audience.covers(at) {
		return Access{}, fmt.Errorf("the access token is for %s only", content.Audience)
	}
	return Access{GitLabToken: content.AccessToken, ReadOnly: content.Scope != ScopeWrite}, nil
}
