package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// projectRoute returns the path of the call's project in the API.
func (s *step) projectRoute() string { return "/projects/" + bind.Escape(s.Args.String("project_id")) }

// findBareProjects completes a project's name that lacks its namespace. It runs before the
// namespace guard, which must judge the full path.
func (s *step) findBareProjects(ctx context.Context) error {
	params := s.Action.Params()
	for i := range params {
		p := &params[i]
		if p.Names != catalog.Project {
			continue
		}
		name := s.Args.Get(p.Name)
		if name.Type != gjson.String || strings.Contains(name.Str, "/") {
			continue
		}
		fullPath, err := s.findBareProject(ctx, name.Str)
		if err != nil {
			return fmt.Errorf("%s: %s: %w", s.Action.ID, p.Name, err)
		}
		s.Args.Set(p.Name, fullPath)
	}
	return nil
}

// findBareProject chooses only for a read, and only the one project of that name among the caller's own.
func (s *step) findBareProject(ctx context.Context, name string) (string, error) {
	const fullPath = "path_with_namespace"
	query := url.Values{"search": {name}, "membership": {"true"}, "simple": {"true"}, "order_by": {"similarity"}}
	projects, err := s.lookupList(ctx, "/projects", query)
	if err != nil {
		return name, nil //nolint:nilerr // the request itself will tell what GitLab makes of the name
	}
	projects = slices.DeleteFunc(projects, func(project gjson.Result) bool {
		return !s.engine.rules.Allows(project.Get(fullPath).Str)
	})
	named := slices.DeleteFunc(slices.Clone(projects), func(project gjson.Result) bool {
		lastSegment := path.Base(project.Get(fullPath).Str)
		return !strings.EqualFold(lastSegment, name) && !strings.EqualFold(project.Get("name").Str, name)
	})
	if len(named) == 1 && !s.writes {
		found := named[0].Get(fullPath).Str
		s.notice("%s was taken for %s, your only project of that name.", spelling.Quote(name), found)
		return found, nil
	}
	if len(named) > 0 {
		projects = named
	}
	problem := spelling.Quote(name) + " is not a project's full path, such as group/project"
	if len(projects) == 0 {
		return "", errors.New(problem + ", and none of your projects has that name; project.list searches others")
	}
	return "", errors.New(problem + "; the candidates: " + candidates(projects, fullPath, "id"))
}

type namespace struct{ id, path string }

// findNamespace finds a project, a group or a user's namespace by its id or path.
func (s *step) findNamespace(ctx context.Context, p *catalog.Param, value gjson.Result) (namespace, error) {
	name := value.String()
	hint := s.spelled[p.Name]
	if global, ok := strings.CutPrefix(name, "gid://gitlab/"); ok {
		hint = strings.ToLower(global)
		name = path.Base(global)
	}
	kinds := namespaceKinds(p, hint, value.Type == gjson.Number)
	if kinds == nil {
		return namespace{}, fmt.Errorf("%s may be a project's id or a group's; give the full path", name)
	}
	var missing error
	for _, kind := range kinds {
		var query url.Values
		if kind == "groups" {
			query = url.Values{"with_projects": {"false"}}
		}
		object, err := s.lookup(ctx, "/"+kind+"/"+bind.Escape(name), query)
		if gitlab.StatusOf(err) == http.StatusNotFound {
			missing = err
			continue
		}
		found := namespace{object.Get("id").Raw, object.Get("path_with_namespace").Str + object.Get("full_path").Str}
		if err == nil && (found.id == "" || found.path == "") {
			err = fmt.Errorf("GitLab's answer about %s holds no id and path", spelling.Quote(name))
		}
		return found, err
	}
	return namespace{}, &failure{
		text: fmt.Sprintf("%s: %s: %s is not among the %s that you can see; give a full path or an id",
			s.Action.ID, p.Name, spelling.Quote(name), kinds[0]),
		cause: missing,
	}
}

// namespaceKinds returns the collections to ask in turn, or nil for an id that could be in either of two.
// The hint is how the caller spelled the parameter.
func namespaceKinds(p *catalog.Param, hint string, isID bool) []string {
	either := p.Names == catalog.Namespace && p.Element().Type == catalog.Path
	switch {
	case p.Names == catalog.Project, either && isID && strings.HasPrefix(hint, "project"):
		return []string{"projects"}
	case p.Names == catalog.Group, either && isID && strings.HasPrefix(hint, "group"):
		return []string{"groups"}
	case either && isID:
		return nil
	case either:
		return []string{"projects", "namespaces"}
	}
	return []string{"namespaces"}
}

func (s *step) assumeDefaultBranch(ctx context.Context, param string) (string, error) {
	branch, err := s.defaultBranch(ctx)
	if err != nil {
		return "", err
	}
	s.notice("No %s was given, so this used the default branch, %s.", param, branch)
	return jsonobj.Encode(branch), nil
}

// defaultBranch returns the default branch of the call's project.
func (s *step) defaultBranch(ctx context.Context) (string, error) {
	project, err := s.lookup(ctx, s.projectRoute(), nil)
	if err != nil {
		return "", s.explain(ctx, err)
	}
	branch := project.Get("default_branch").Str
	if branch == "" {
		const problem = ": the project has no default branch, as when its repository is empty; name a ref"
		return "", &failure{text: s.Action.ID + problem}
	}
	return branch, nil
}

// splitRefPath finds where the ref ends in a URL such as /-/blob/feature/login/main.go.
func (s *step) splitRefPath(ctx context.Context) error {
	split := s.refPath
	if split == nil {
		return nil
	}
	first, rest, _ := strings.Cut(split.Joined, "/")
	second, _, _ := strings.Cut(rest, "/")
	repository := s.projectRoute() + "/repository/"
	search := func(kind string) *Task[gjson.Result] {
		query := url.Values{"search": {"^" + first + "/" + second}, "per_page": {fmt.Sprint(lookupPage)}}
		return Start(func() (gjson.Result, error) { return s.lookup(ctx, repository+kind, query) })
	}
	var refs []gjson.Result
	for _, task := range []*Task[gjson.Result]{search("branches"), search("tags")} {
		found, err := task.Wait()
		if err != nil && gitlab.StatusOf(err) != http.StatusNotFound {
			return s.explain(ctx, err)
		}
		refs = append(refs, found.Get("#.name").Array()...)
	}
	for _, ref := range refs {
		file, matches := strings.CutPrefix(split.Joined+"/", ref.Str+"/")
		if !matches {
			continue
		}
		s.Args.Set(split.RefParam, ref.Str)
		s.Args.Set(split.PathParam, strings.TrimSuffix(file, "/"))
		if file == "" {
			delete(s.Args, split.PathParam)
		}
		break
	}
	return nil
}
