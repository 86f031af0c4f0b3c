package query_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/query"
)

func TestFormsFromOtherLanguages(t *testing.T) {
	for want, expressions := range map[string][]string{
		"[1]": {
			"state = opened;", `"state = opened"`, "state = open", "title =~ '^crash'", "title =~ /^CRASH .* start$/i",
			"title matches 'zzz|start'", "title startswith crash", "title ENDS WITH start", "labels[1] = type::fix",
			"iid = #1", "weight > iid",
		},
		"[2]":    {"'bug' not in labels", "merged_by = author"},
		"[1,10]": {"'bug' in labels", "me in author", "labels has bug", "labels = ['bug']", "labels[*] == bug"},
		"[2,10]": {"state != open", "title not matches '^crash'"},
		"[]":     {"labels = author", "title ~ '^crash'"},
	} {
		for _, where := range expressions {
			got, err := answer(query.Spec{Where: where}, items)
			if got != want {
				t.Errorf("%s: got %s (%v), want %s", where, got, err, want)
			}
		}
	}
	for spec, want := range map[query.Spec]string{
		{GroupBy: "month(created_at)"}: `[{"month(created_at)":"2026-03","count":3}]`,
		{GroupBy: "state", Stats: "COUNT(*)", SortBy: "count"}: `[{"state":"opened","COUNT(*)":1},` +
			`{"state":"merged","COUNT(*)":2}]`,
		{SortBy: "iid", Descending: true}:     "[10,2,1]",
		{SortBy: "iid asc", Descending: true}: "[1,2,10]",
	} {
		got, err := answer(spec, items)
		if got != want {
			t.Errorf("%+v: got %s (%v), want %s", spec, got, err, want)
		}
	}
}

func TestARegularExpressionIsCheckedAndBounded(t *testing.T) {
	for where, want := range map[string]string{
		"title =~ '('":                "missing closing )",
		"title =~ /a":                 "is not closed",
		"title =~ 'a{999}b{999}c{9}'": "too large",
	} {
		_, err := answer(query.Spec{Where: where}, items)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", where, err, want)
		}
	}
}

func TestAnAnswerSaysWhyItMayNotBeTheOneMeant(t *testing.T) {
	for where, want := range map[string]string{
		"state = done": `No item has state = "done"; its values are "opened", "merged".`,
		"title !~ '^wip'": `"^wip" was taken as plain text; ` +
			`for a pattern, use =~ with a regular expression.`,
		"state = merged and iid = 1": "",
		"state = done or iid = 1":    "",
		"title ~ 100%":               "",
	} {
		q, err := query.Compile(query.Spec{Where: where}, env)
		if err != nil {
			t.Fatal(err)
		}
		scan := query.NewScan[int](q, 1)
		for _, item := range gjson.Parse(items).Array() {
			if err := scan.Add(item, 0, func() int { return 0 }); err != nil {
				t.Fatal(err)
			}
		}
		got := strings.Join(scan.Hints(), " ")
		if got != want {
			t.Errorf("%s: got %q, want %q", where, got, want)
		}
	}
}
