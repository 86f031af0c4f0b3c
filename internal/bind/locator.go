package bind

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// RefPath is the part of a file's URL in which only the repository knows where the ref ends.
type RefPath struct{ Joined, RefParam, PathParam string }

// isLocator reports whether a value is a URL or reference that fills several parameters.
func isLocator(a *catalog.Action, p *catalog.Param, v gjson.Result) bool {
	switch {
	case v.Type != gjson.String || v.Str == "":
		return false
	case p.Name == "url":
		return a.Options().Find("url") != nil
	case p.Name == "project_id" || p.Name == "group_id" || p.Name == "full_path":
		return strings.HasPrefix(v.Str, "http://") || strings.HasPrefix(v.Str, "https://") ||
			strings.ContainsAny(v.Str, "#!&")
	case p.Name == "issue_iid" || p.Name == "merge_request_iid" || p.Name == "epic_iid" || p.Name == "work_item_iid":
		return strings.IndexAny(unquote(v.Str), "#!&") > 0 || strings.HasPrefix(v.Str, "http")
	}
	return p.InPath && p.Type == catalog.Int && strings.HasPrefix(v.Str, "http")
}

// takeLocator fills the parameters that the action has with what a URL or reference names.
func (b *binder) takeLocator(locator string) {
	parts, err := locate(b.Instance, unquote(locator))
	if err != nil {
		b.fail("url %v", err)
		return
	}
	var split RefPath
	used := false
	for _, part := range parts {
		p := b.firstParam(part.names)
		if !part.aside {
			b.named = "; the URL gives " + part.names[0]
		}
		switch {
		case p == nil && b.Action.Effect == catalog.Destructive && (!part.aside || part.names[0] == "note_id"):
			b.fail("the URL names a %s, which this action does not take", part.names[0])
		case p == nil:
		case part.names[0] == "ref" && b.Args.Has(p.Name):
			// The caller's own ref wins, as in reading the same file on another branch.
		case part.names[0] == "ref" && part.rest != "" && b.firstParam(pathNames) == nil:
			b.take(p, p.Name, text(part.value+"/"+part.rest))
		default:
			b.take(p, part.names[0], text(part.value))
			if part.names[0] == "ref" && part.rest != "" {
				split = RefPath{part.value + "/" + part.rest, p.Name, b.firstParam(pathNames).Name}
			}
		}
		used = used || p != nil
	}
	if !used {
		b.fail("the URL names nothing that this action takes%s", b.named)
	}
	if ref, _, _ := strings.Cut(
		split.Joined,
		"/",
	); ref != "" && ref != "main" && ref != "master" && ref != "HEAD" &&
		len(ref) < 40 {
		b.RefPath = &split
	}
}

func (b *binder) firstParam(names []string) *catalog.Param {
	for _, name := range names {
		if p := b.Action.Params().Find(name); p != nil {
			return p
		}
	}
	return nil
}

// RemoteProject returns the path in a web URL or git remote of this instance; a bare path is returned as it is.
func RemoteProject(instance *url.URL, remote string) (string, error) {
	remote = unquote(remote)
	if host, path, scp := strings.Cut(
		remote,
		":",
	); scp && !strings.HasPrefix(path, "//") &&
		!strings.HasPrefix(remote, instance.Host+"/") {
		remote = "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	path, _, err := pathOn(instance, remote)
	if err != nil {
		return "", err
	}
	path, _, _ = strings.Cut(strings.TrimPrefix(path, "groups/"), "/-/")
	if path = strings.TrimSuffix(path, ".git"); path == "" {
		return "", fmt.Errorf("names no project on %s", instance.Host)
	}
	return path, nil
}

// pathOn returns an address's path below the instance's root. Its errors never repeat the address, which may hold a password.
func pathOn(instance *url.URL, address string) (path string, u *url.URL, err error) {
	first, _, _ := strings.Cut(address, "/")
	if strings.EqualFold(first, instance.Host) || strings.Contains(first, ".") && strings.Contains(address, "/-/") {
		address = instance.Scheme + "://" + address
	}
	if u, err = url.Parse(address); err != nil || u.Opaque != "" {
		return "", nil, fmt.Errorf("is not a URL on %s, a path or a reference such as group/project#12", instance.Host)
	}
	path = u.Path
	if u.Host != "" {
		web := u.Scheme == "http" || u.Scheme == "https"
		if !strings.EqualFold(u.Hostname(), instance.Hostname()) || web && explicitPort(u) != explicitPort(instance) {
			return "", nil, fmt.Errorf(
				"is on %s, but this server works with %s only",
				spelling.Quote(u.Host),
				instance.Host,
			)
		}
		below, inside := strings.CutPrefix(path, strings.TrimSuffix(instance.Path, "/")+"/")
		if web && !inside {
			return "", nil, fmt.Errorf("is not below %s", instance)
		}
		if web {
			path = below
		}
	}
	return strings.Trim(path, "/"), u, nil
}

func explicitPort(u *url.URL) string {
	if port := u.Port(); port != "80" && port != "443" {
		return port
	}
	return ""
}
