package engine

import (
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// CallOptions are what a caller asked of the pipeline rather than of GitLab.
type CallOptions struct {
	Fields   []string // in place of the view's
	MaxItems int      // follow pages up to this many items; 0 is one page
	Reveal   bool
	Resume   render.Position // nil unless the call goes on with a result that was cut

	queried []string // the fields that where, sort_by, group_by and stats use
}

// Mentions reports whether the caller chose, filtered, sorted or counted by a top-level field. A hook
// can then add one that costs further requests.
func (o CallOptions) Mentions(field string) bool {
	return slices.ContainsFunc(slices.Concat(o.Fields, o.queried), func(path string) bool {
		return path == field || strings.HasPrefix(path, field+".")
	})
}

// argsWithDetails also asks GitLab for the mentioned fields that it gives only on request.
func (s *step) argsWithDetails() jsonobj.Object {
	mentionsAny := s.options.Fields != nil || s.options.queried != nil
	if s.Action.Effect != catalog.Read || !mentionsAny {
		return s.Args
	}
	return bind.WithDetails(s.Action, s.Args, s.options.Mentions)
}

// offers reports whether the name is an option of the action, rather than one of its own parameters.
func (s *step) offers(name string) bool { return s.Action.Options().Find(name) != nil }

func (s *step) readOptions() (err error) {
	if s.offers("fields") {
		s.options.Fields = s.Args.Strings("fields")
	}
	if s.offers("max_items") {
		s.options.MaxItems = s.Args.Int("max_items")
	}
	s.options.Reveal = s.Args.Bool("reveal")
	s.options.Resume, err = render.ParsePosition(s.Args.String("resume"))
	return err
}

// dropOptions leaves the arguments that are for GitLab or a hook, once the guards have seen them all.
func (s *step) dropOptions() {
	delete(s.Args, "confirm")
	for _, option := range s.Action.Options() {
		if option.Name != "clear" { // it becomes part of the request
			delete(s.Args, option.Name)
		}
	}
}
