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
const maxLookups = 200

// lookup reads from GitLab for the pipeline's own use. Answers are kept for one run only, so they cannot go stale.
func (c *Call) lookup(ctx context.Context, path string, query url.Values) (gjson.Result, error) {
	key := path + "?" + query.Encode()
	c.mu.Lock()
	if c.lookups == nil {
		c.lookups = map[string]func() (gjson.Result, error){}
	}
	get := c.lookups[key]
	if get == nil && len(c.lookups) < maxLookups {
		get = sync.OnceValues(func() (gjson.Result, error) { return c.client.Get(ctx, "/api/v4"+path, query) })
		c.lookups[key] = get
	}
	c.mu.Unlock()
	if get == nil {
		return gjson.Result{}, fmt.Errorf("one call may have at most %d names looked up", maxLookups)
	}
	return get()
}

// resolveNames puts ids where GitLab wants them and the caller gave names, and the default branch where it wants a ref.
func (c *Call) resolveNames(ctx context.Context) error {
	params := c.Action.Params()
	for i := range params {
		p := &params[i]
		if !c.Args.Has(p.Name) && bind.TakesDefaultBranch(c.Action, p) {
			if err := c.takeDefaultBranch(ctx, p.Name); err != nil {
				return err
			}
		}
		if p.Names == catalog.NoEntity || !c.Args.Has(p.Name) {
			continue
		}
		var resolved []string
		for _, value := range c.Args.Get(p.Name).Array() {
			id, err := c.resolveName(ctx, p.Element(), value)
			if err != nil {
				return fmt.Errorf("%s: %s: %w", c.Action.ID, p.Name, err)
			}
			resolved = append(resolved, id)
		}
		if c.Args[p.Name] = strings.Join(resolved, ","); p.Type == catalog.Array {
			c.Args[p.Name] = "[" + c.Args[p.Name] + "]"
		}
	}
	return nil
}

func (c *Call) resolveName(ctx context.Context, p *catalog.Param, value gjson.Result) (string, error) {
	numeric := value.Type == gjson.Number
	switch {
	case numeric && p.Type == catalog.Path:
		found, err := c.findNamespace(ctx, p, value)
		return jsonobj.Encode(found.path), err
	case numeric, strings.HasPrefix(value.Str, "gid://"):
		return value.Raw, nil
	case p.Names == catalog.User:
		return c.findUser(ctx, p, value.Str)
	case p.Names == catalog.Milestone:
		return c.findMilestone(ctx, value.Str)
	case p.Type == catalog.Int || p.Type == catalog.GID:
		found, err := c.findNamespace(ctx, p, value)
		return found.id, err
	}
	return value.Raw, nil
}

type namespace struct{ id, path string }

func (c *Call) findNamespace(ctx context.Context, p *catalog.Param, value gjson.Result) (found namespace, err error) {
	name, spelled := value.String(), c.spelled[p.Name]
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
		if object, err = c.lookup(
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
func (c *Call) findUser(ctx context.Context, p *catalog.Param, name string) (string, error) {
	switch lower := strings.ToLower(name); {
	case lower == "me":
		me, err := c.lookup(ctx, "/user", nil)
		return idOf(me, err)
	case (lower == "none" || lower == "any") && c.Action.Effect == catalog.Read && !p.InPath:
		return jsonobj.Encode(strings.ToUpper(lower[:1]) + lower[1:]), nil
	}
	users, err := c.lookup(ctx, "/users", url.Values{"username": {name}})
	if exact := matching(users, "username", name); err != nil || len(exact) == 1 {
		return idOf(append(exact, gjson.Result{})[0], err)
	}
	if users, err = c.lookup(ctx, "/users", url.Values{"search": {name}}); err != nil {
		return "", err
	}
	if exact := matching(users, "name", name); len(exact) == 1 {
		return idOf(exact[0], nil)
	}
	return "", noSingle("user", name, users, "username", "name")
}

func (c *Call) findMilestone(ctx context.Context, title string) (string, error) {
	owner := "/projects/" + bind.Escape(c.Args.String("project_id"))
	switch {
	case c.Args.Has("group_id") && !c.Args.Has("project_id"):
		owner = "/groups/" + bind.Escape(c.Args.String("group_id"))
	case c.Args.Has("full_path"):
		path := bind.Escape(c.Args.String("full_path"))
		owner = "/projects/" + path
		if _, err := c.lookup(ctx, owner, nil); err != nil {
			owner = "/groups/" + path
		}
	}
	// A route to the milestone itself reaches only its owner's.
	inherited := fmt.Sprint(!strings.Contains(c.Action.Name, "milestone_"))
	milestones, err := c.lookup(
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

func (c *Call) takeDefaultBranch(ctx context.Context, param string) error {
	branch, err := c.DefaultBranch(ctx)
	if err != nil {
		return err
	}
	c.Args.Set(param, branch)
	c.Notice("No %s was given, so this used the default branch, %s.", param, branch)
	return nil
}

// DefaultBranch returns the default branch of the call's project.
func (c *Call) DefaultBranch(ctx context.Context) (string, error) {
	project, err := c.lookup(ctx, "/projects/"+bind.Escape(c.Args.String("project_id")), nil)
	if err != nil {
		return "", c.explain(ctx, err)
	}
	if branch := project.Get("default_branch").Str; branch != "" {
		return branch, nil
	}
	return "", fmt.Errorf(
		"%s: the project has no default branch, as when its repository is empty; name a ref",
		c.Action.ID,
	)
}

// splitRefPath finds where the ref ends in a URL such as /-/blob/feature/login/main.go.
func (c *Call) splitRefPath(ctx context.Context, split *bind.RefPath) error {
	if split == nil {
		return nil
	}
	first, rest, _ := strings.Cut(split.Joined, "/")
	second, _, _ := strings.Cut(rest, "/")
	for _, kind := range [...]string{"branches", "tags"} {
		refs, err := c.lookup(ctx, "/projects/"+bind.Escape(c.Args.String("project_id"))+"/repository/"+kind,
			url.Values{"search": {"^" + first + "/" + second}, "per_page": {"100"}})
		if err != nil && gitlab.StatusOf(err) != http.StatusNotFound {
			return c.explain(ctx, err)
		}
		for _, ref := range refs.Get("#.name").Array() {
			if path, ok := strings.CutPrefix(split.Joined+"/", ref.Str+"/"); ok {
				c.Args.Set(split.RefParam, ref.Str)
				if c.Args.Set(split.PathParam, strings.TrimSuffix(path, "/")); path == "" {
					delete(c.Args, split.PathParam)
				}
				return nil
			}
		}
	}
	return nil
}
