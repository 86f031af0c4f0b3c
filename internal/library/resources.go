package library

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// Scheme starts every resource's URI.
const Scheme = "gitlab://"

const maxURIBytes = 4096

// ErrNotFound means that a URI names no resource, or nothing that GitLab shows to this caller.
var ErrNotFound = errors.New("resource not found")

//go:embed guides
var guides embed.FS

// Resource is a URI, or a template of them, bound to an action or a guide.
type Resource struct {
	Name, Description string
	Subscribable      bool
	path              string
	call              call // takes the path's variables too; nil for a guide
}

// URI returns the resource's URI or, if it is a template, its RFC 6570 form.
func (r *Resource) URI() string { return Scheme + r.path }

// IsTemplate reports whether the URI has variables.
func (r *Resource) IsTemplate() bool { return strings.Contains(r.path, "{") }

// Action returns the id of the action that reads the resource, or "" for a guide.
func (r *Resource) Action() string {
	if r.isGuide() {
		return ""
	}
	return r.call.action()
}

func (r *Resource) isGuide() bool { return r.call == nil }

// MIME returns the type of the content: Markdown for what is mostly text, else JSON.
func (r *Resource) MIME() string {
	if r.isGuide() || r.Name == "file" || r.Name == "wiki_page" {
		return "text/markdown"
	}
	return "application/json"
}

// Content is what a resource holds: text or, for an image file, bytes.
type Content struct {
	MIME, Text string
	Blob       []byte
}

// Read returns the content at a URI.
func Read(ctx context.Context, s *engine.Session, uri string) (Content, error) {
	r, vars := resolve(uri)
	if r == nil {
		return Content{}, ErrNotFound
	}
	if r.isGuide() {
		text, err := guides.ReadFile(r.path + ".md")
		return Content{MIME: r.MIME(), Text: string(text)}, err
	}
	result, err := s.Run(ctx, r.request(vars))
	switch {
	case gitlab.StatusOf(err) == http.StatusNotFound:
		return Content{}, fmt.Errorf("%w: %w", ErrNotFound, err)
	case err != nil:
		return Content{}, err
	case result.Image != nil:
		return Content{MIME: result.Image.MIME, Blob: result.Image.Data}, nil
	case r.MIME() == "text/markdown":
		return Content{MIME: r.MIME(), Text: result.Markdown}, nil
	}
	return Content{MIME: r.MIME(), Text: result.Structured}, nil
}

func (r *Resource) request(vars variables) engine.Request {
	c := r.call
	for name := range vars {
		c = c.with(parameterFor(name) + "=$" + name)
	}
	return c.request(vars)
}

func parameterFor(variable string) string {
	switch variable {
	case "path":
		return "file_path"
	case "branch":
		return "branch_name"
	case "deploy_key_id":
		return "key_id"
	}
	return variable
}

// resolve finds a URI's resource. People leave the slashes of a project's or group's
// path unescaped, so it takes the shortest such path after which the rest fits.
func resolve(uri string) (*Resource, variables) {
	path, ok := strings.CutPrefix(uri, Scheme)
	if !ok || len(path) > maxURIBytes {
		return nil, nil
	}
	segments := strings.Split(strings.TrimSuffix(path, "/"), "/")
	all := Resources()
	for {
		for i := range all {
			if vars, ok := all[i].match(segments); ok {
				return &all[i], vars
			}
		}
		if len(segments) < 3 || segments[0] != "project" && segments[0] != "group" {
			return nil, nil
		}
		segments = slices.Replace(segments, 1, 3, segments[1]+"/"+segments[2])
	}
}

func (r *Resource) match(segments []string) (variables, bool) {
	vars := variables{}
	for part := range strings.SplitSeq(r.path, "/") {
		if len(segments) == 0 {
			return nil, false
		}
		name := strings.Trim(part, "{+}")
		taken := 1
		if slices.Contains([]string{"{+path}", "{slug}", "{branch}", "{tag_name}", "{label_id}"}, part) {
			taken = len(segments) // these come last and may hold slashes
		}
		value, err := url.PathUnescape(strings.Join(segments[:taken], "/"))
		if err != nil || value == "" || name == part && value != part {
			return nil, false
		}
		if name != part {
			vars[name] = value
		}
		segments = segments[taken:]
	}
	return vars, len(segments) == 0
}
