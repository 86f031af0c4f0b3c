package demo

import (
	"slices"
	"strings"
	"time"
)

// filter keeps the items that pass the query's filters. The result may share its array with items.
func (c *call) filter(items []object) []object {
	items = c.visible(items)
	for param := range c.params {
		name, negated := strings.CutPrefix(param, "not[")
		values := c.params.strs(param)
		if len(values) == 0 {
			continue
		}
		passes := c.condition(strings.TrimSuffix(name, "]"), values)
		if passes != nil {
			items = where(items, func(o object) bool { return passes(o) != negated })
		}
	}
	return items
}

// condition returns the test that a parameter stands for, or nil if it is no filter.
func (c *call) condition(name string, values []string) func(object) bool {
	value := values[0]
	whole := strings.Join(values, ",")
	field, attribute := cutLast(name, "_")
	switch name {
	case "search", "query":
		return func(o object) bool { return mentions(o, whole) }
	case "labels":
		return func(o object) bool { return includes(o.strs("labels"), values) }
	case "topic":
		return func(o object) bool { return includes(o.strs("topics"), values) }
	case "milestone":
		return func(o object) bool { return includes(o.obj("milestone").present("title"), values) }
	case "weight":
		return func(o object) bool { return includes(o.present("weight"), values) }
	case "iids":
		return func(o object) bool { return slices.Contains(values, o.str("iid")) }
	case "user_ids":
		return func(o object) bool { return slices.Contains(values, o.str("id")) }
	case "author_id", "author_username", "merge_user_id", "merge_user_username":
		return func(o object) bool { return strings.EqualFold(o.obj(field).str(attribute), value) }
	case "assignee_id", "assignee_username", "reviewer_id", "reviewer_username":
		return func(o object) bool {
			return includes(each(o.list(field+"s"), func(user object) string { return user.str(attribute) }), values)
		}
	case "created_after", "updated_after", "merged_after", "deployed_after", "last_activity_after", "expires_after":
		return notBefore(field+"_at", moment(name, value))
	case "created_before", "updated_before", "merged_before", "last_activity_before", "expires_before":
		return notAfter(field+"_at", moment(name, value))
	case "since":
		return notBefore("created_at", moment(name, value))
	case "until":
		return notAfter("created_at", moment(name, value))
	case "after": // events leave out the day itself: app/finders/events_finder.rb
		return notBefore("created_at", moment(name, value).AddDate(0, 0, 1))
	case "before":
		return notAfter("created_at", moment(name, value).Add(-time.Millisecond))
	case "wip", "draft":
		return func(o object) bool { return o.is("draft") == (value == "yes" || value == "true") }
	case "top_level_only":
		return func(o object) bool { return value != "true" || o.get("parent_id") == nil }
	case "membership", "owned", "min_access_level":
		return c.roleFilter(name, value)
	case "starred":
		return func(o object) bool { return value != "true" || o.starredBy(c.actor) }
	case "scope":
		return c.scope(values)
	case "state", "status", "ref", "sha", "source", "source_branch", "target_branch", "source_project_id",
		"visibility", "name", "title", "username", "confidential", "archived", "revoked", "issue_type", "project_id":
		return func(o object) bool { return !o.has(name) || value == "all" || strings.EqualFold(o.str(name), whole) }
	}
	return nil
}

// roleFilter keeps the projects or groups in which the caller has a role, or a high enough one.
func (c *call) roleFilter(name, value string) func(object) bool {
	least := 1
	switch {
	case value == "false":
		return nil
	case name == "owned":
		least = ownerAccess
	case name == "min_access_level":
		least = c.params.num(name)
	}
	return func(o object) bool { return find(c.membersOf(o), "id", c.actor.str("id")).num("access_level") >= least }
}

func (c *call) scope(scopes []string) func(object) bool {
	me := []string{c.actor.str("id")}
	switch strings.ReplaceAll(scopes[0], "-", "_") {
	case "all", "branches", "finished":
		return nil
	case "created_by_me":
		return c.condition("author_id", me)
	case "assigned_to_me":
		return c.condition("assignee_id", me)
	case "reviews_for_me":
		return c.condition("reviewer_id", me)
	}
	return func(o object) bool { return slices.Contains(scopes, o.str("status")) }
}

func cutLast(s, separator string) (before, after string) {
	i := strings.LastIndex(s, separator)
	if i < 0 {
		return s, ""
	}
	return s[:i], s[i+len(separator):]
}

// moment reads a parameter's time. As in GitLab, a bare date is the start of that day, also as an upper bound.
func moment(param, value string) time.Time {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
		parsed, err := time.Parse(layout, value)
		if err == nil {
			return parsed
		}
	}
	panic(invalid(param + " is invalid"))
}

// notBefore compares as text. A field that holds a bare date is compared with the bound's date.
func notBefore(field string, t time.Time) func(object) bool {
	bound := timestamp(t)
	return func(o object) bool {
		value := o.str(field)
		return value != "" && value >= bound[:min(len(value), len(bound))]
	}
}

func notAfter(field string, t time.Time) func(object) bool {
	bound := timestamp(t)
	return func(o object) bool {
		value := o.str(field)
		return value != "" && value <= bound
	}
}

// present returns a field as a list of one, or of none if it is empty.
func (o object) present(key string) []string {
	if o.str(key) == "" {
		return nil
	}
	return []string{o.str(key)}
}

// includes reports whether have holds all of want, which may also be None or Any.
func includes(have, want []string) bool {
	switch strings.ToLower(want[0]) {
	case "none":
		return len(have) == 0
	case "any":
		return len(have) > 0
	}
	return !slices.ContainsFunc(want, func(wanted string) bool { return !slices.Contains(have, wanted) })
}

// mentions reports whether the object's names and texts hold every word of a search.
func mentions(o object, search string) bool {
	fields := []string{"title", "name", "path", "path_with_namespace", "username", "description", "body", "message"}
	all := strings.ToLower(strings.Join(each(fields, o.str), "\n"))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(search)), func(word string) bool {
		return !strings.Contains(all, strings.Trim(word, `^$"`))
	})
}
