package gitlab

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
)

const (
	maxNames     = 8
	namesTimeout = 5 * time.Second
)

// names holds the other addresses of an instance, as its own answers show them. They serve only
// to understand what users paste: every request still goes to the root that the operator set.
type names struct {
	root     *url.URL
	complete atomic.Bool // a project has been seen, which shows them all
	public   atomic.Pointer[url.URL]

	mu    sync.Mutex
	roots []*url.URL // of the web pages, and of clones over HTTP and SSH
}

// Canonical returns a URL or git remote as it would be under GITLAB_URL, if it is on another name of the
// instance: its public address or its SSH host. Any other text is returned as it is. A host that is not known
// costs one request to GitLab, until that has shown its names.
func (c *Client) Canonical(ctx context.Context, address string) string {
	known := &c.instance.names
	u := parseAddress(address)
	if u == nil || known.isOwn(u) {
		return address
	}
	moved := known.move(u)
	if moved == nil && !known.complete.Load() {
		c.askForNames(ctx)
		moved = known.move(u)
	}
	if moved == nil {
		return address
	}
	return moved.String()
}

// askForNames reads one project: the caller's own if there is one, since that list is the quickest.
func (c *Client) askForNames(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, namesTimeout)
	defer cancel()
	for _, membership := range []string{"true", "false"} {
		query := url.Values{"simple": {"true"}, "per_page": {"1"}, "membership": {membership}}
		projects, err := c.Get(ctx, "/api/v4/projects", query)
		if err != nil {
			return // the address is then judged as it was given
		}
		project := projects.Get("0")
		if project.Exists() {
			c.instance.names.learnFromProject(project)
			return
		}
	}
}

// PublicURL returns the root at which users' browsers reach the instance, or GITLAB_URL if GitLab does not tell.
// It needs no token: GitLab names it as its OpenID issuer (config/initializers/doorkeeper_openid_connect.rb).
func (i *Instance) PublicURL(ctx context.Context) *url.URL {
	known := i.names.public.Load()
	if known != nil {
		return new(*known)
	}
	ctx, cancel := context.WithTimeout(ctx, namesTimeout)
	defer cancel()
	discovery, err := i.Client(nil).Get(ctx, "/.well-known/openid-configuration", nil)
	if err != nil {
		return i.URL()
	}
	public, err := ParseURL(cmp.Or(discovery.Get("issuer").Str, i.root.String()))
	// Behind a proxy that ends TLS, GitLab may take its own name for an http one.
	if err != nil || public.Hostname() == i.root.Hostname() && i.root.Scheme == "https" {
		public = i.root
	}
	i.names.public.Store(public)
	return new(*public)
}

// parseAddress reads a URL, or a remote of the form git@host:path. It returns nil for anything else.
func parseAddress(address string) *url.URL {
	host, path, hasColon := strings.Cut(address, ":")
	isUserAtHost := strings.Contains(host, "@") && !strings.Contains(host, "/")
	if hasColon && isUserAtHost && !strings.HasPrefix(path, "//") {
		address = "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil
	}
	return u
}

func isWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

// sameServer ignores an SSH port, which people often keep in their SSH configuration.
func sameServer(u, root *url.URL) bool {
	if isWeb(u) {
		return isWeb(root) && canonicalHost(u) == canonicalHost(root)
	}
	return strings.EqualFold(u.Hostname(), root.Hostname())
}

func (n *names) isOwn(u *url.URL) bool {
	return sameServer(u, n.root) && (!isWeb(u) || strings.HasPrefix(u.Path, n.root.Path+"/"))
}

// move returns the same place under the instance's root, or nil if u is under none of the other names.
func (n *names) move(u *url.URL) *url.URL {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, other := range n.roots {
		prefix := "/"
		if isWeb(u) {
			prefix = other.EscapedPath() + "/"
		}
		below, isBelow := strings.CutPrefix(u.EscapedPath(), prefix)
		if !isBelow || !sameServer(u, other) {
			continue
		}
		moved, err := url.Parse(n.root.String() + "/" + below)
		if err != nil {
			return nil
		}
		moved.RawQuery = u.RawQuery
		moved.Fragment = u.Fragment
		return moved
	}
	return nil
}

// localize keeps a redirect within the API on the root. GitLab redirects to a moved project
// under its public name (url_with_project_id in lib/api/helpers.rb).
func (n *names) localize(next *url.URL) *url.URL {
	if n.isOwn(next) || !strings.Contains(next.Path, "/api/v4/") {
		return next
	}
	moved := n.move(next)
	if moved != nil {
		return moved
	}
	return next
}

func (n *names) learnFromUser(body string) {
	n.learn(gjson.Get(body, "web_url").Str, gjson.Get(body, "username").Str)
}

func (n *names) learnFromProject(project gjson.Result) {
	path := project.Get("path_with_namespace").Str
	n.learn(project.Get("web_url").Str, path)
	n.learn(project.Get("http_url_to_repo").Str, path+".git")
	n.learn(project.Get("ssh_url_to_repo").Str, path+".git")
	n.complete.Store(true)
}

// learn keeps what is left of an object's address without the object's own path.
func (n *names) learn(address, path string) {
	u := parseAddress(strings.Clone(address))
	if u == nil {
		return
	}
	prefix, ok := strings.CutSuffix(u.Path, "/"+path)
	if !ok {
		return
	}
	root := &url.URL{Scheme: u.Scheme, Host: u.Host, Path: prefix}
	n.mu.Lock()
	defer n.mu.Unlock()
	isKnown := slices.ContainsFunc(n.roots, func(other *url.URL) bool { return *other == *root })
	if !isKnown && len(n.roots) < maxNames {
		n.roots = append(n.roots, root)
	}
}
