package engine

// This file says what a call's arguments stand for, in the words of the person who is asked about it.

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

const (
	namingTimeout = 10 * time.Second
	maxNamed      = 20  // items of one list or object
	maxShownText  = 200 // characters of one text
)

// titleFields are where GitLab's objects keep what people know them by, best first.
var titleFields = []string{
	"path_with_namespace", "full_path", "title", "name", "file_name", "filename", "application_name", "email",
	"url", "external_url", "description", "body", "note", "message", "ref", "path", "cron", "key",
}

// describeArguments returns a line for each argument, without secrets and with ids looked up.
func (s *step) describeArguments(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, namingTimeout)
	defer cancel()
	var tasks []*Task[string]
	for _, p := range slices.Concat(s.Action.Params(), s.Action.Options()) {
		if s.Args.Has(p.Name) {
			tasks = append(tasks, Start(func() (string, error) { return s.describeArgument(ctx, &p), nil }))
		}
	}
	return resultsOf(tasks)
}

func (s *step) describeArgument(ctx context.Context, p *catalog.Param) string {
	value := s.Args.Get(p.Name)
	label := kindOf(p)
	shown := s.describeValue(ctx, p.Element(), p.Name, value)
	isID := label != p.Name || p.Name == "sha" || p.Type == catalog.GID
	if isID && p.Names == catalog.NoEntity {
		shown += s.describeObject(ctx, p)
	}
	return strings.ReplaceAll(label, "_", " ") + ": " + shown
}

// describeValue takes a nil parameter for a part of an object that the catalog does not describe.
func (s *step) describeValue(ctx context.Context, p *catalog.Param, name string, value gjson.Result) string {
	switch {
	case secret.IsName(name) && value.Type != gjson.True && value.Type != gjson.False, name == "value":
		return secret.Mask
	case value.IsArray() || value.IsObject():
		return s.describeParts(ctx, p, name, value)
	case entityOf(p, name) != catalog.NoEntity:
		return s.describeEntity(ctx, entityOf(p, name), value)
	case value.Type == gjson.String:
		return s.quote(value.Str)
	case strings.HasSuffix(name, "access_level") || strings.HasSuffix(name, "_access"):
		return bind.RoleName(value.Raw)
	}
	return value.Raw
}

func entityOf(p *catalog.Param, name string) catalog.Entity {
	switch {
	case p != nil && p.Names != catalog.NoEntity:
		return p.Names
	case name == "user_id" || name == "member_id":
		return catalog.User
	case name == "group_id":
		return catalog.Group
	}
	return catalog.NoEntity
}

func (s *step) describeParts(ctx context.Context, p *catalog.Param, name string, whole gjson.Result) string {
	var tasks []*Task[string]
	left := 0
	for key, value := range whole.ForEach {
		if len(tasks) == maxNamed {
			left++
			continue
		}
		tasks = append(tasks, Start(func() (string, error) {
			if whole.IsArray() {
				return s.describeValue(ctx, p, name, value), nil
			}
			return strings.Trim(s.quote(key.Str), `"`) + ": " + s.describeValue(ctx, nil, key.Str, value), nil
		}))
	}
	parts := resultsOf(tasks)
	if left > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", left))
	}
	if whole.IsObject() {
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return strings.Join(parts, ", ")
}

// entityPaths are where an entity is read by its id. A milestone is within its project, like any other object.
var entityPaths = map[catalog.Entity]string{
	catalog.Project:   "/projects/",
	catalog.Group:     "/groups/",
	catalog.Namespace: "/namespaces/",
	catalog.User:      "/users/",
}

func (s *step) describeEntity(ctx context.Context, entity catalog.Entity, value gjson.Result) string {
	id := value.String()
	if strings.HasPrefix(id, "gid://") {
		id = id[strings.LastIndexByte(id, '/')+1:]
	} else if value.Type == gjson.String && entity != catalog.User {
		return s.quote(id) // a full path already
	}
	path := entityPaths[entity]
	if entity == catalog.Milestone {
		path = "/groups/" + bind.Escape(s.Args.String("group_id")) + "/milestones/"
		if s.Args.Has("project_id") {
			path = "/projects/" + bind.Escape(s.Args.String("project_id")) + "/milestones/"
		}
	}
	object, err := s.lookup(ctx, path+bind.Escape(id), nil)
	name := s.nameOf(object)
	if name != "" {
		return name
	}
	return value.Raw + lookupFailure(err)
}

// describeObject returns the name of the object that an id stands for, to follow the id.
func (s *step) describeObject(ctx context.Context, p *catalog.Param) string {
	reader, args := s.readerOf(p)
	if reader == nil {
		return ""
	}
	child, err := s.child(ctx, reader.ID, args, false)
	if err != nil {
		return "" // policy withholds the read
	}
	reply, err := child.execute(ctx)
	if err != nil {
		return lookupFailure(err)
	}
	object := reply.JSON
	if object.IsArray() {
		items := object.Array()
		id := s.Args.String(p.Name)
		i := slices.IndexFunc(items, func(item gjson.Result) bool { return item.Get("id").String() == id })
		if i < 0 {
			return ""
		}
		object = items[i]
	}
	name := s.nameOf(object)
	if name != "" {
		return ", " + name
	}
	return ""
}

// readerOf finds the action that reads the object which a parameter identifies, and its arguments.
func (s *step) readerOf(p *catalog.Param) (*catalog.Action, jsonobj.Object) {
	for _, route := range s.Action.Routes {
		parent, _, found := strings.Cut(route.Path()+"/", "/:"+p.Name+"/")
		if !found {
			continue
		}
		for _, path := range [...]string{parent + "/:" + p.Name, parent} { // some objects can only be listed
			reader, args := s.readerAt(path)
			if reader != nil {
				return reader, args
			}
		}
	}
	return s.readerNamedAfter(p)
}

// readerNamedAfter finds a read by the kind of object: epic_iid leads to group.epic_get, and runner_id to runner.get.
func (s *step) readerNamedAfter(p *catalog.Param) (*catalog.Action, jsonobj.Object) {
	kind := kindOf(p)
	for _, id := range [...]string{s.Action.Domain + "." + kind + "_get", kind + ".get"} {
		reader := catalog.Get(id)
		if reader == nil || !readsJSON(reader) {
			continue
		}
		var needs []string
		for _, needed := range reader.Params() {
			if needed.Required {
				needs = append(needs, needed.Name)
			}
		}
		args := s.Args.Pick(needs...)
		if args.Has(p.Name) && len(args) == len(needs) {
			return reader, args
		}
	}
	return nil, nil
}

func kindOf(p *catalog.Param) string {
	return strings.TrimSuffix(strings.TrimSuffix(p.Name, "_id"), "_iid")
}

// readerAt finds the read with the shape of a path. It may name the placeholders otherwise.
func (s *step) readerAt(path string) (*catalog.Action, jsonobj.Object) {
	wanted := catalog.Route("GET " + path)
	shape := wanted.Shape()
	for _, reader := range catalog.All() {
		if !readsJSON(reader) || reader.Routes[0].Shape() != shape {
			continue
		}
		args := jsonobj.Object{}
		for i, name := range reader.Routes[0].Placeholders() {
			args[name] = s.Args[wanted.Placeholders()[i]]
		}
		if reader.Params().Find("per_page") != nil {
			args.Set("per_page", maxPageSize)
		}
		return reader, args
	}
	return nil, nil
}

func readsJSON(a *catalog.Action) bool {
	return a.Effect == catalog.Read && len(a.Routes) > 0 && !a.Is(catalog.Download)
}

// nameOf returns what a person knows an object by, or nothing.
func (s *step) nameOf(object gjson.Result) string {
	username := object.Get("username").Str
	if username != "" {
		return s.quote(object.Get("name").Str) + " (@" + strings.Trim(s.quote(username), `"`) + ")"
	}
	for _, field := range titleFields {
		title := object.Get(field).Str
		if title != "" {
			return s.quote(title)
		}
	}
	return ""
}

// quote keeps other people's text on its line and within its quotes, so that it cannot pass for a part of the question.
func (s *step) quote(text string) string {
	text = secret.MaskText(text, s.client.Secrets()...)
	quoted := fmt.Sprintf("%.*q", maxShownText, text)
	if utf8.RuneCountInString(text) > maxShownText {
		return quoted + "…"
	}
	return quoted
}

func lookupFailure(err error) string {
	switch {
	case err == nil:
		return ""
	case gitlab.StatusOf(err) == http.StatusNotFound:
		return " (not found)"
	}
	return " (its name could not be read)"
}
