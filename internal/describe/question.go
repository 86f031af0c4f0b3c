package describe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/find"
)

// A kind says which fields of a list's items make a good example.
type kind struct {
	name     string // of the view
	key      string // to group by
	time     string
	measures []cued // the first is the default
	filters  []cued // the first is the default where a write needs one
}

// A cued expression suits a query that has one of its words.
type cued struct{ words, expression string }

const stale = "stale old older idle inactive abandoned untouched touched"

var kinds = []kind{
	{
		name: "issue",
		key:  "author",
		time: "created_at",
		measures: []cued{
			{"duration long", "closed_at - created_at"},
			{"comment", "user_notes_count"},
			{"weight", "weight"},
			{"emoji", "upvotes"},
		},
		filters: []cued{{stale, "updated_at < -90d"}, {"overdue", "state = opened and due_date < today"}},
	},
	{
		name: "merge_request",
		key:  "author",
		time: "merged_at",
		measures: []cued{
			{"duration long", "merged_at - created_at"},
			{"comment", "user_notes_count"},
			{"emoji", "upvotes"},
		},
		filters: []cued{
			{stale, "updated_at < -90d"},
			{"conflict", "has_conflicts"},
			{"fail", "pipeline_status = failed"},
		},
	},
	{
		name:     "project",
		key:      "visibility",
		time:     "created_at",
		measures: []cued{{"star", "star_count"}, {"fork", "forks_count"}},
		filters:  []cued{{stale, "last_activity_at < -365d"}, {"fewer less", "star_count < 5"}},
	},
	{
		name:     "job",
		key:      "name",
		time:     "created_at",
		measures: []cued{{"duration", "duration"}},
		filters:  []cued{{"", "created_at > -1d and status = failed"}, {stale, "created_at < -180d"}},
	},
	{
		name:     "pipeline",
		key:      "status",
		time:     "created_at",
		measures: []cued{{"duration", "updated_at - created_at"}},
		filters:  []cued{{"", "status = running"}, {stale, "created_at < -180d"}},
	},
	{
		name:    "branch",
		key:     "commit.author_name",
		time:    "commit.committed_date",
		filters: []cued{{stale, "commit.committed_date < -365d"}},
	},
	{name: "commit", key: "author", time: "committed_date", filters: []cued{{"", "committed_date > -1d"}}},
	{name: "contributor", key: "name", measures: []cued{{"commit", "commits"}}},
	{name: "diff", key: "new_path"},
	{name: "match", key: "path"},
	{name: "protected_branch", key: "name", filters: []cued{{"force", "allow_force_push"}}},
	{
		name:    "token",
		key:     "access_level",
		time:    "expires_at",
		filters: []cued{{"expire", "active and expires_at < +30d"}},
	},
	{name: "release", key: "released_at:month", time: "released_at"},
	{name: "member", key: "role", filters: []cued{{"expire", "expires_at < +30d"}}},
}

// kindOf falls back on the fields that the list's view shows.
func kindOf(a *catalog.Action) kind {
	if a.View == nil {
		return kind{}
	}
	fields := a.View.Fields(false)
	known := slices.IndexFunc(kinds, func(k kind) bool { return k.name == a.View.Name })
	// GitLab's analytics list merge requests in a shape of their own.
	hasState := slices.ContainsFunc(fields, func(f catalog.Field) bool { return f.Name == "state" })
	if known >= 0 && (hasState || a.View.Name != "merge_request") {
		return kinds[known]
	}
	fallback := kind{name: a.View.Name}
	for _, field := range fields {
		switch field.Name {
		case "state", "status", "author", "action", "severity", "type":
			fallback.key = cmp.Or(fallback.key, field.Name)
		case "created_at":
			fallback.time = field.Name
		}
	}
	return fallback
}

// questionFor returns the options that answer what the query asks of a list, or nil.
func questionFor(a *catalog.Action, wish find.Wish) arguments {
	k := kindOf(a)
	key := k.keyFor(a, wish)
	measure, named := pick(k.measures, wish)
	counted := wish.Groups || wish.Mentions("who") && k.name != "contributor"
	question := arguments{}
	switch {
	case wish.Measures && measure != "", key != "" && !wish.Ranks && named:
		question["stats"] = "count, " + statisticFor(wish) + "(" + measure + ")"
	case wish.Ranks && wish.Mentions("oldest") && k.time != "":
		question["sort_by"] = strings.Replace(k.time, "merged_at", "created_at", 1)
		question["top"] = 5
	case wish.Ranks && measure != "" && (named || !counted):
		key = ""
		question["sort_by"] = measure + " desc"
		if slices.ContainsFunc([]string{"least", "fewest", "smallest"}, wish.Mentions) {
			question["sort_by"] = measure
		}
		question["top"] = 5
	case wish.Ranks && cmp.Or(key, k.key) != "":
		key = cmp.Or(key, k.key)
		question["top"] = 5
	case wish.Groups && key == "" && k.key != "":
		key = k.key
	case (wish.Counts || wish.Measures) && key == "":
		question["stats"] = "count"
	}
	if key != "" {
		question["group_by"] = key
	}
	if filter, named := pick(k.filters, wish); named {
		question["where"] = filter
	}
	if len(question) == 0 {
		return nil
	}
	return question
}

// keyFor returns the field that the query groups by, or "" if it names none that the items have.
func (k kind) keyFor(a *catalog.Action, wish find.Wish) string {
	for _, period := range []string{"day", "week", "month", "year"} {
		if wish.GroupsBy(period) && k.time != "" {
			return k.time + ":" + period
		}
	}
	if a.View == nil {
		return ""
	}
	for _, field := range a.View.Fields(false) {
		asked := wish.GroupsBy(field.Name) ||
			field.Name == "author" && (wish.GroupsBy("person") || wish.GroupsBy("user")) ||
			k.name == "match" && field.Name == "path" && wish.IsAboutMany("file") ||
			field.Name == "ref" && wish.GroupsBy("branch")
		if asked {
			return field.Name
		}
	}
	return ""
}

// pick returns the expression that the query has a word for, or else the first, if there is any.
func pick(choices []cued, wish find.Wish) (expression string, named bool) {
	for _, choice := range choices {
		if slices.ContainsFunc(strings.Fields(choice.words), wish.Mentions) {
			return choice.expression, true
		}
		expression = cmp.Or(expression, choice.expression)
	}
	return expression, false
}

func statisticFor(wish find.Wish) string {
	switch {
	case wish.Mentions("sum"), wish.Mentions("total"), wish.Mentions("weight"):
		return "sum"
	case wish.Mentions("average"), wish.Mentions("mean"):
		return "avg"
	}
	return "median"
}
