package engine

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// maxLookups bounds the names in one call, each of which costs a request.
const maxLookups = 1200

// lookup reads from GitLab for the pipeline's own use. Answers are kept for one run only, so they cannot go stale.
func (s *step) lookup(ctx context.Context, path string, query url.Values) (gjson.Result, error) {
	key := path + "?" + query.Encode()
	s.mu.Lock()
	if s.lookups == nil {
		s.lookups = map[string]func() (gjson.Result, error){}
	}
	get := s.lookups[key]
	if get == nil && len(s.lookups) < maxLookups {
		get = sync.OnceValues(func() (gjson.Result, error) { return s.client.Get(ctx, "/api/v4"+path, query) })
		s.lookups[key] = get
	}
	s.mu.Unlock()
	if get == nil {
		return gjson.Result{}, fmt.Errorf("one call may have at most %d names looked up", maxLookups)
	}
	return get()
}

// resolveNames puts ids where GitLab wants them and the caller gave names, and the default branch where it wants a ref.
func (s *step) resolveNames(ctx context.Context) error {
	params := s.Action.Params()
	for i := range params {
		p := &params[i]
		if !s.Args.Has(p.Name) && bind.TakesDefaultBranch(s.Action, p) {
			if err := s.takeDefaultBranch(ctx, p.Name); err != nil {
				return err
			}
		}
		if p.Names == catalog.NoEntity || !s.Args.Has(p.Name) {
			continue
		}
		var resolved []string
		for _, value := range s.Args.Get(p.Name).Array() {
			id, err := s.resolveName(ctx, p.Element(), value)
			if err != nil {
				return fmt.Errorf("%s: %s: %w", s.Action.ID, p.Name, err)
			}
			resolved = append(resolved, id)
		}
		if s.Args[p.Name] = strings.Join(resolved, ","); p.Type == catalog.Array {
			s.Args[p.Name] = "[" + s.Args[p.Name] + "]"
		}
	}
	return nil
}

func (s *step) resolveName(ctx context.Context, p *catalog.Param, value gjson.Result) (string, error) {
	numeric := value.Type == gjson.Number
	switch {
	case numeric && p.Type == catalog.Path:
		found, err := s.findNamespace(ctx, p, value)
		return jsonobj.Encode(found.path), err
	case numeric, strings.HasPrefix(value.Str, "gid://"):
		return value.Raw, nil
	case p.Names == catalog.User:
		return s.findUser(ctx, p, value.Str)
	case p.Names == catalog.Milestone:
		return s.findMilestone(ctx, value.Str)
	case p.Type == catalog.Int || p.Type == catalog.GID:
		found, err := s.findNamespace(ctx, p, value)
		return found.id, err
	}
	return value.Raw, nil
}

type namespace struct{ id, path string }

func (s *step) findNamespace(ctx context.Context, p *catalog.Param, value gjson.Result) (found namespace, err error) {
	name, spelled := value.String(), s.spelled[p.Name]
	if strings.HasPrefix(name, "gid://") {
		spelled, name = strings.ToLower(
			strings.TrimPrefix(name, "gid://gitlab/"),
		), name[strings.LastIndexByte(name, '/')+1:]
	}
	kinds := []string{"namespaces"}
	switch either := p.Names == catalog.Namespace && p.Element().Type == catalog.Path; {
	case p.Names == catalog.Project, either && strings.HasPrefix(spelled, "project") && value.Type == gjson.Number:
		kinds = []string{"projects"}
	case p.Names == catalog.Group, either && strings.HasPrefix(spelled, "group") && value.Type == gjson.Number:
		kinds = []string{"groups"}
	case either && value.Type == gjson.Number:
		return found, fmt.Errorf("%s may be a project's id or a group's; give the full path", name)
	case either:
		kinds = []string{"projects", "namespaces"}
	}
	for _, kind := range kinds {
		var query url.Values
		if kind == "groups" {
			query = url.Values{"with_projects": {"false"}}
		}
		var object gjson.Result
		if object, err = s.lookup(
			ctx,
			"/"+kind+"/"+bind.Escape(name),
			query,
		); gitlab.StatusOf(
			err,
		) == http.StatusNotFound {
			continue
		}
		found = namespace{object.Get("id").Raw, object.Get("path_with_namespace").Str + object.Get("full_path").Str}
		if err == nil && (found.id == "" || found.path == "") {
			err = fmt.Errorf("GitLab's answer about %s holds no id and path", spelling.Quote(name))
		}
		return found, err
	}
	return found, fmt.Errorf(
		"%s is not among the %s that you can see; give a full path or an id (%w)",
		spelling.Quote(name),
		kinds[0],
		err,
	)
}

// findUser takes a username, or a full name that only one user has. It never guesses from a partial match.
func (s *step) findUser(ctx context.Context, p *catalog.Param, name string) (string, error) {
	switch lower := strings.ToLower(name); {
	case lower == "me":
		me, err := s.lookup(ctx, "/user", nil)
		return idOf(me, err)
	case (lower == "none" || lower == "any") && s.Action.Effect == catalog.Read && !p.InPath:
		return jsonobj.Encode(strings.ToUpper(lower[:1]) + lower[1:]), nil
	}
	users, err := s.lookup(ctx, "/users", url.Values{"username": {name}})
	if exact := matching(users, "username", name); err != nil || len(exact) == 1 {
		return idOf(append(exact, gjson.Result{})[0], err)
	}
	if users, err = s.lookup(ctx, "/users", url.Values{"search": {name}}); err != nil {
		return "", err
	}
	if exact := matching(users, "name", name); len(exact) == 1 {
		return idOf(exact[0], nil)
	}
	return "", noSingle("user", name, users, "username", "name")
}

func (s *step) findMilestone(ctx context.Context, title string) (string, error) {
	owner := "/projects/" + bind.Escape(s.Args.String("project_id"))
	switch {
	case s.Args.Has("group_id") && !s.Args.Has("project_id"):
		owner = "/groups/" + bind.Escape(s.Args.String("group_id"))
	case s.Args.Has("full_path"):
		path := bind.Escape(s.Args.String("full_path"))
		owner = "/projects/" + path
		if _, err := s.lookup(ctx, owner, nil); err != nil {
			owner = "/groups/" + path
		}
	}
	// A route to the milestone itself reaches only its owner's.
	inherited := fmt.Sprint(!strings.Contains(s.Action.Name, "milestone_"))
	milestones, err := s.lookup(
		ctx,
		owner+"/milestones",
		url.Values{"search": {title}, "include_ancestors": {inherited}, "per_page": {"100"}},
	)
	if exact := matching(milestones, "title", title); err != nil || len(exact) == 1 {
		return idOf(append(exact, gjson.Result{})[0], err)
	}
	return "", noSingle("milestone", title, milestones, "title", "id")
}

func idOf(object gjson.Result, err error) (string, error) {
	if id := object.Get("id"); err != nil || id.Type == gjson.Number {
		return id.Raw, err
	}
	return "", fmt.Errorf("GitLab's answer holds no id")
}

func matching(list gjson.Result, field, name string) (found []gjson.Result) {
	for _, item := range list.Array() {
		if strings.EqualFold(item.Get(field).Str, name) {
			found = append(found, item)
		}
	}
	return found
}

func noSingle(kind, name string, list gjson.Result, field, detail string) error {
	var candidates []string
	for _, item := range list.Array() {
		if len(candidates) < 10 {
			candidates = append(
				candidates,
				fmt.Sprintf(
					"%s (%s %s)",
					spelling.Quote(item.Get(field).Str),
					detail,
					spelling.Quote(item.Get(detail).String()),
				),
			)
		}
	}
	if candidates == nil {
		return fmt.Errorf("there is no %s named %s", kind, spelling.Quote(name))
	}
	return fmt.Errorf(
		"%s is not the name of exactly one %s; the candidates: %s",
		spelling.Quote(name),
		kind,
		strings.Join(candidates, ", "),
	)
}

func (s *step) takeDefaultBranch(ctx context.Context, param string) error {
	branch, err := s.defaultBranch(ctx)
	if err != nil {
		return err
	}
	s.Args.Set(param, branch)
	s.notice("No %s was given, so this used the default branch, %s.", param, branch)
	return nil
}

// defaultBranch returns the default branch of the call's project.
func (s *step) defaultBranch(ctx context.Context) (string, error) {
	project, err := s.lookup(ctx, "/projects/"+bind.Escape(s.Args.String("project_id")), nil)
	if err != nil {
		return "", s.explain(ctx, err)
	}
	if branch := project.Get("default_branch").Str; branch != "" {
		return branch, nil
	}
	return "", fmt.Errorf(
		"%s: the project has no default branch, as when its repository is empty; name a ref",
		s.Action.ID,
	)
}

// splitRefPath finds where the ref ends in a URL such as /-/blob/feature/login/main.go.
func (s *step) splitRefPath(ctx context.Context) error {
	split := s.refPath
	if split == nil {
		return nil
	}
	first, rest, _ := strings.Cut(split.Joined, "/")
	second, _, _ := strings.Cut(rest, "/")
	for _, kind := range [...]string{"branches", "tags"} {
		refs, err := s.lookup(ctx, "/projects/"+bind.Escape(s.Args.String("project_id"))+"/repository/"+kind,
			url.Values{"search": {"^" + first + "/" + second}, "per_page": {"100"}})
		if err != nil && gitlab.StatusOf(err) != http.StatusNotFound {
			return s.explain(ctx, err)
		}
		for _, ref := range refs.Get("#.name").Array() {
			if path, ok := strings.CutPrefix(split.Joined+"/", ref.Str+"/"); ok {
				s.Args.Set(split.RefParam, ref.Str)
				if s.Args.Set(split.PathParam, strings.TrimSuffix(path, "/")); path == "" {
					delete(s.Args, split.PathParam)
				}
				return nil
			}
		}
	}
	return nil
}
