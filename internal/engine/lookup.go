package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// This file turns the names in a call into what GitLab takes. The files lookup_*.go find each kind of object.

const (
	maxLookups    = 1200 // names in one call, each of which costs a request
	lookupPage    = 100
	maxCandidates = 10 // that an error lists
)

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

// lookupList is lookup for a list, with pages as large as GitLab allows.
func (s *step) lookupList(ctx context.Context, path string, query url.Values) ([]gjson.Result, error) {
	query.Set("per_page", fmt.Sprint(lookupPage))
	list, err := s.lookup(ctx, path, query)
	if err == nil && !list.IsArray() {
		err = errors.New("GitLab's answer is not a list")
	}
	return list.Array(), err
}

// A pending value waits for a look-up that is under way, and returns JSON.
type pending func() (string, error)

func ready(value string) pending { return func() (string, error) { return value, nil } }

// resolveNames puts ids where GitLab wants them and the caller gave names or selectors, and the default branch where
// it wants a ref. All look-ups run at once.
func (s *step) resolveNames(ctx context.Context) error {
	s.findings = &findings{}
	type argument struct {
		name  string
		value pending
	}
	var started []argument
	params := s.Action.Params()
	for i := range params {
		switch p := &params[i]; {
		case s.Args.Has(p.Name) && holdsNames(p):
			started = append(started, argument{p.Name, s.resolve(ctx, p, s.Args.Get(p.Name))})
		case !s.Args.Has(p.Name) && bind.TakesDefaultBranch(s.Action, p):
			branch := Start(func() (string, error) { return s.assumeDefaultBranch(ctx, p.Name) })
			started = append(started, argument{p.Name, branch.Wait})
		}
	}
	var used []catalog.Selector
	for _, selector := range s.Action.Selectors() {
		if s.Args.Has(selector.Params[0].Name) {
			used = append(used, selector)
			id := Start(func() (string, error) { return s.findSelected(ctx, selector) })
			started = append(started, argument{selector.For, id.Wait})
		}
	}
	s.findings.newLabels = s.findNewLabels(ctx)

	// The look-ups read the arguments, which therefore change only once all have ended.
	values := make([]string, len(started))
	var failed error
	for i, argument := range started {
		value, err := argument.value()
		values[i] = value
		failed = cmp.Or(failed, s.lookupFailure(ctx, argument.name, err))
	}
	if failed != nil {
		return failed
	}
	for i, argument := range started {
		s.Args[argument.name] = values[i]
	}
	for _, selector := range used {
		s.dropSelector(selector)
	}
	return nil
}

func (s *step) lookupFailure(ctx context.Context, param string, err error) error {
	if _, explained := errors.AsType[*failure](err); err == nil || explained {
		return err
	}
	return s.explain(ctx, fmt.Errorf("%s: %w", param, err))
}

func holdsNames(p *catalog.Param) bool {
	fields := p.Element().Fields
	for i := range fields {
		if holdsNames(&fields[i]) {
			return true
		}
	}
	return p.Names != catalog.NoEntity || p.Person != catalog.NoPerson
}

// resolve starts the look-ups for a value of any shape.
func (s *step) resolve(ctx context.Context, p *catalog.Param, value gjson.Result) pending {
	switch {
	case p.Type == catalog.Array:
		var items []pending
		for _, item := range value.Array() {
			items = append(items, s.resolve(ctx, p.Item, item))
		}
		return joined("[", nil, items, "]")
	case p.Type == catalog.Object:
		var keys []string
		var members []pending
		for key, member := range value.ForEach {
			keys = append(keys, key.Raw+":")
			field := p.Fields.Find(key.Str)
			if field != nil && holdsNames(field) {
				members = append(members, s.resolve(ctx, field, member))
			} else {
				members = append(members, ready(member.Raw))
			}
		}
		return joined("{", keys, members, "}")
	case !s.needsLookup(p, value):
		return ready(value.Raw)
	}
	return Start(func() (string, error) { return s.resolveName(ctx, p, value) }).Wait
}

// joined waits for all of a list's items, or all of an object's members with their keys.
func joined(opening string, keys []string, parts []pending, closing string) pending {
	return func() (string, error) {
		values := make([]string, len(parts))
		var failed error
		for i, part := range parts {
			value, err := part()
			if keys != nil {
				value = keys[i] + value
			}
			values[i] = value
			failed = cmp.Or(failed, err)
		}
		return opening + strings.Join(values, ",") + closing, failed
	}
}

func (s *step) needsLookup(p *catalog.Param, value gjson.Result) bool {
	switch {
	case p.Person != catalog.NoPerson:
		return needsPersonLookup(p, value.Str)
	case value.Type == gjson.Number:
		return p.Type == catalog.Path
	case strings.HasPrefix(value.Str, "gid://"):
		return false
	}
	return p.Names == catalog.User || p.Names == catalog.Milestone || p.Type == catalog.Int || p.Type == catalog.GID
}

func (s *step) resolveName(ctx context.Context, p *catalog.Param, value gjson.Result) (id string, err error) {
	mayMeanEmpty := s.offers("clear") && !p.InPath && (p.Names == catalog.User || p.Names == catalog.Milestone)
	switch {
	case mayMeanEmpty && bind.Wildcard(value.Str) == "None": // which could be a stranger's username
		return "", errors.New(`to empty it, name it in clear; for what is really called "none", give its id`)
	case p.Person != catalog.NoPerson:
		return s.findPerson(ctx, p, value.Str)
	case p.Type == catalog.Path:
		found, err := s.findNamespace(ctx, p, value)
		return jsonobj.Encode(found.path), err
	case p.Names == catalog.User:
		id, err = s.findUserID(ctx, p, value.Str)
	case p.Names == catalog.Milestone:
		id, err = s.findMilestone(ctx, value.Str)
	default:
		var found namespace
		found, err = s.findNamespace(ctx, p, value)
		id = found.id
	}
	s.findings.names.Store(namedID{p.Names, id}, value.Str)
	return id, err
}

func idOf(object gjson.Result) (string, error) {
	id := object.Get("id")
	if id.Type != gjson.Number {
		return "", errors.New("GitLab's answer holds no id")
	}
	return id.Raw, nil
}

// matching returns the items whose field is the name in any case, or only those that match exactly if some do.
func matching(items []gjson.Result, field, name string) []gjson.Result {
	var exact, folded []gjson.Result
	for _, item := range items {
		switch value := item.Get(field).Str; {
		case value == name:
			exact = append(exact, item)
		case strings.EqualFold(value, name):
			folded = append(folded, item)
		}
	}
	if exact != nil {
		return exact
	}
	return folded
}

// noSingle refuses a name that fits no object or several, and lists the candidates by a field and a detail.
func noSingle(kind, name string, items []gjson.Result, field, detail string) error {
	if len(items) == 0 {
		return fmt.Errorf("there is no %s named %s", kind, spelling.Quote(name))
	}
	return fmt.Errorf("%s is not the name of exactly one %s; the candidates: %s",
		spelling.Quote(name), kind, candidates(items, field, detail))
}

func candidates(items []gjson.Result, field, detail string) string {
	var listed []string
	for _, item := range items[:min(len(items), maxCandidates)] {
		listed = append(listed, fmt.Sprintf("%s (%s %s)",
			spelling.Quote(item.Get(field).String()), detail, spelling.Quote(item.Get(detail).String())))
	}
	if len(items) > maxCandidates {
		listed = append(listed, "and more")
	}
	return strings.Join(listed, ", ")
}
