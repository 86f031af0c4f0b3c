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
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// checkNamespaces holds a call to the allow-list. Each project or group in it
// must be inside; a call that names none must touch none, or be a read whose answer can be filtered.
func (s *step) checkNamespaces(ctx context.Context) error {
	if len(s.engine.rules.Namespaces) == 0 {
		return nil
	}
	if err := s.checkNoIndirectReach(); err != nil {
		return err
	}
	a := s.Action
	var destinations []string
	for _, p := range a.Params() {
		if err := s.checkGrants(ctx, &p); err != nil {
			return err
		}
		if !namesNamespace(&p) {
			continue
		}
		if !p.InPath && a.Effect != catalog.Read && (p.Names == catalog.Namespace || a.Is(catalog.Moves)) {
			destinations = append(destinations, p.Name)
		}
		anchors := p.Required || p.InPath || p.Names == catalog.Namespace || slices.Contains(scopingNames, p.Name)
		for _, value := range s.Args.Get(p.Name).Array() {
			if err := s.checkNamespace(ctx, &p, value); err != nil {
				return err
			}
			s.anchored = s.anchored || anchors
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

// checkGrants checks the groups in a list such as that of who may push or deploy.
func (s *step) checkGrants(ctx context.Context, p *catalog.Param) error {
	if p.Element().Fields.Find("group_id") == nil {
		return nil
	}
	asGroup := &catalog.Param{Name: p.Name, Names: catalog.Group}
	for _, grant := range s.Args.Get(p.Name).Array() {
		group := grant.Get("group_id")
		if !group.Exists() {
			continue
		}
		if err := s.checkNamespace(ctx, asGroup, group); err != nil {
			return err
		}
	}
	return nil
}

// checkNoIndirectReach refuses the arguments by which GitLab itself would read or change what is elsewhere.
func (s *step) checkNoIndirectReach() error {
	for _, name := range [...]string{"gfm", "render_html"} {
		if s.Args.Bool(name) {
			return s.outside("with " + name + " GitLab fills in references to any project; leave it out")
		}
	}
	for _, name := range [...]string{"epic_id", "blocking_merge_request_id"} {
		p := s.Action.Params().Find(name)
		if p != nil && !p.InPath && s.Args.Int(name) > 0 && s.Action.Effect != catalog.Read {
			return s.outside(name + " may be in any of them or none; name the object by its path and iid")
		}
	}
	if !s.Args.Bool("quick_actions") {
		return nil
	}
	command := policy.CommandBeyondProject(s.Action, s.Args)
	if command != "" {
		return s.outside("the quick action " + command + " may reach beyond them; use the matching action")
	}
	return nil
}

// scopingNames are the optional parameters that confine a call to what they name.
var scopingNames = []string{"project_id", "group_id", "parent_id", "project_path", "group_path"}

func namesNamespace(p *catalog.Param) bool {
	return p.Names == catalog.Project || p.Names == catalog.Group || p.Names == catalog.Namespace
}

// checkNamespace asks GitLab even about a path that looks allowed, since the project may have moved.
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
	allowed := s.engine.rules.Namespaces
	if len(allowed) == 0 || s.Action.Effect != catalog.Read {
		return nil
	}
	if s.includesForeignFiles(reply.JSON) {
		return s.outside("the configuration includes files from outside them")
	}
	if s.Action.View == nil || s.Action.View.Home == "" {
		return nil
	}
	homes := strings.Fields(s.Action.View.Home)
	foreign := func(item gjson.Result) bool {
		return slices.ContainsFunc(homes, func(field string) bool { return s.isForeign(item.Get(field).String()) })
	}
	if !reply.JSON.IsArray() {
		if (!s.anchored || len(homes) > 1) && foreign(reply.JSON) {
			return s.outside("the object is outside them")
		}
		return nil
	}
	items := reply.JSON.Array()
	before := len(items)
	items = slices.DeleteFunc(items, foreign)
	if len(items) < before {
		reply.JSON = jsonobj.List(items)
		s.notice("Items outside the allowed namespaces (%s) are left out.", strings.Join(allowed, ", "))
	}
	if reply.Paging != nil && (len(items) < before || !s.anchored) {
		reply.Paging.Total, reply.Paging.TotalPages = nil, nil
	}
	return nil
}

// isForeign judges an item by its web URL or full path. One that has neither belongs to what the call named.
func (s *step) isForeign(home string) bool {
	if home == "" {
		return !s.anchored && !s.Action.Is(catalog.Anywhere)
	}
	u, err := url.Parse(home)
	if err == nil && u.Host != "" {
		path := strings.TrimPrefix(u.Path, s.engine.instance.URL().Path)
		home = strings.TrimPrefix(strings.Trim(path, "/"), "groups/")
	}
	return !s.engine.rules.Allows(home)
}

// includesForeignFiles reports whether a checked CI configuration merged in another project's files.
// Each has the address of its blob, and a template or a public URL has none (lib/gitlab/ci/config/external/file/).
func (s *step) includesForeignFiles(answer gjson.Result) bool {
	if !answer.IsObject() {
		return false
	}
	return slices.ContainsFunc(answer.Get("includes.#.blob").Array(), func(blob gjson.Result) bool {
		return blob.Str != "" && s.isForeign(blob.Str)
	})
}
