package engine

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// checkNamespaces holds a call to the allow-list. Each project or group in it
// must be inside; a call that names none must touch none, or be a read whose answer can be filtered.
func (s *step) checkNamespaces(ctx context.Context) error {
	if len(s.engine.rules.Namespaces) == 0 {
		return nil
	}
	a, params := s.Action, s.Action.Params()
	var destinations []string
	for i := range params {
		p := &params[i]
		if p.Element().Fields.Find("group_id") != nil { // a grant, as of who may push or deploy
			for _, grant := range s.Args.Get(p.Name).Array() {
				if group := grant.Get("group_id"); group.Exists() {
					if err := s.checkNamespace(
						ctx,
						&catalog.Param{Name: p.Name, Names: catalog.Group},
						group,
					); err != nil {
						return err
					}
				}
			}
		}
		if !namesNamespace(p) {
			continue
		}
		if !p.InPath && a.Effect != catalog.Read && (p.Names == catalog.Namespace || a.Name == "transfer") {
			destinations = append(destinations, p.Name)
		}
		for _, value := range s.Args.Get(p.Name).Array() {
			if err := s.checkNamespace(ctx, p, value); err != nil {
				return err
			}
			s.anchored = s.anchored || p.Required || p.InPath || p.Names == catalog.Namespace ||
				slices.Contains(scopingNames, p.Name)
		}
	}
	switch {
	case destinations != nil && !slices.ContainsFunc(destinations, s.Args.Has):
		return s.outside("without " + destinations[0] + " it would land elsewhere")
	case s.Args.String("runner_type") == "instance_type":
		return s.outside("an instance runner serves every project")
	case s.anchored, a.Is(catalog.Anywhere), len(a.Routes) == 0: // a workflow's steps are checked one by one
		return nil
	case a.Effect == catalog.Read && a.View != nil && a.View.Home != "":
		return nil
	}
	return s.outside("it is not tied to one project or group; name one if the action takes it")
}

// scopingNames are the optional parameters that confine a call to what they name.
var scopingNames = []string{"project_id", "group_id", "parent_id", "project_path", "group_path"}

func namesNamespace(p *catalog.Param) bool {
	return p.Names == catalog.Project || p.Names == catalog.Group || p.Names == catalog.Namespace
}

// checkNamespace asks GitLab even about a path that looks allowed, since it may redirect to where the project has moved.
func (s *step) checkNamespace(ctx context.Context, p *catalog.Param, value gjson.Result) error {
	name := value.String()
	if strings.Contains(name, "/") && !strings.HasPrefix(name, "gid://") && !s.engine.rules.Allows(name) {
		return s.outside(p.Name + " " + spelling.Quote(name) + " is outside them")
	}
	found, err := s.findNamespace(ctx, p, value)
	if gitlab.StatusOf(err) == http.StatusNotFound && value.Type == gjson.String && s.engine.rules.Allows(name) {
		return nil // it leads nowhere else, and the request itself tells best what is wrong
	}
	if err != nil {
		return err
	}
	if !s.engine.rules.Allows(found.path) {
		return s.outside(p.Name + " " + spelling.Quote(name) + " is outside them")
	}
	return nil
}

func (s *step) outside(cause string) error {
	return fmt.Errorf("%s is refused: this server is limited to %s (GITLAB_MCP_ALLOWED_NAMESPACES), and %s",
		s.Action.ID, strings.Join(s.engine.rules.Namespaces, ", "), cause)
}

// filterNamespaces drops what an answer holds from outside the allow-list, such as linked issues or search hits.
func (s *step) filterNamespaces(reply *Reply) error {
	view := s.Action.View
	if len(s.engine.rules.Namespaces) == 0 || view == nil || view.Home == "" || s.Action.Effect != catalog.Read {
		return nil
	}
	homes := strings.Fields(view.Home)
	foreign := func(item gjson.Result) bool {
		return slices.ContainsFunc(homes, func(field string) bool {
			home := item.Get(field).String()
			if u, err := url.Parse(home); err == nil && u.Host != "" {
				home = strings.TrimPrefix(
					strings.Trim(strings.TrimPrefix(u.Path, s.engine.instance.URL().Path), "/"),
					"groups/",
				)
			}
			return !s.engine.rules.Allows(home) && (home != "" || !s.anchored && !s.Action.Is(catalog.Anywhere))
		})
	}
	if !reply.JSON.IsArray() {
		if (!s.anchored || len(homes) > 1) && foreign(reply.JSON) {
			return s.outside("the object is outside them")
		}
		return nil
	}
	items := reply.JSON.Array()
	before := len(items)
	if items = slices.DeleteFunc(items, foreign); len(items) < before {
		reply.JSON = jsonobj.List(items)
		s.notice(
			"Items outside the allowed namespaces (%s) are left out.",
			strings.Join(s.engine.rules.Namespaces, ", "),
		)
	}
	if reply.Paging != nil && (len(items) < before || !s.anchored) {
		reply.Paging.Total, reply.Paging.TotalPages = nil, nil
	}
	return nil
}
