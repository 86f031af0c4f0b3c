package query_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/query"
)

var env = query.Env{
	Now:       time.Date(2026, 3, 20, 12, 0, 0, 0, time.UTC),
	Me:        func() (string, error) { return "user-a", nil },
	Constants: map[string]int{"developer": 30, "maintainer": 40},
}

const items = `[
	{"iid":1,"title":"Crash at start","state":"opened","draft":true,"labels":["bug","type::fix"],"weight":3,
	 "author":{"username":"user-a","name":"User A"},"merged_by":null,"milestone":{"title":"Sprint 24"},"level":40,
	 "created_at":"2026-03-01T10:00:00Z","merged_at":null,"due_date":"2026-03-20","duration":400,"coverage":"85.5"},
	{"iid":2,"title":"It's \"fine\"","state":"merged","draft":false,"labels":[],"weight":null,
	 "author":{"username":"user-b","name":"User B"},"merged_by":{"username":"user-b"},"milestone":null,"level":30,
	 "created_at":"2026-03-15T10:00:00+02:00","merged_at":"2026-03-18T08:00:00Z","due_date":null,"duration":60,
	 "coverage":null},
	{"iid":10,"title":"Échec","state":"merged","draft":null,"labels":["bug"],"weight":5,
	 "author":{"username":"user-a","name":"User A"},"merged_by":{"username":"user-b"},"milestone":null,"level":10,
	 "created_at":"2026-03-16T23:00:00Z","merged_at":"2026-03-17T01:00:00Z","due_date":"2026-04-01","duration":0,
	 "coverage":"9"}]`

// answer returns the matching iids, or the rows of figures.
func answer(spec query.Spec, list string) (string, error) {
	q, err := query.Compile(spec, env)
	if err != nil {
		return "", err
	}
	scan := query.NewScan[gjson.Result](q, math.MaxInt)
	for _, item := range gjson.Parse(list).Array() {
		if err := scan.Add(item, 0, func() gjson.Result { return item.Get("iid") }); err != nil {
			return "", err
		}
	}
	unknown := scan.Unknown()
	if unknown != nil {
		return "", fmt.Errorf("unknown %v", unknown)
	}
	if q.Aggregates() {
		rows, _ := scan.Rows()
		return jsonobj.List(rows).Raw, nil
	}
	return jsonobj.List(scan.Items()).Raw, nil
}

func TestWhereAsModelsWriteIt(t *testing.T) {
	for want, expressions := range map[string][]string{
		"[1]": {
			"draft", "draft = true", "DRAFT == True", "state = 'OPENED'", "state = “opened”", "title ~ CRASH",
			"title LIKE 'crash%'", "title contains start", "labels = type::fix", "milestone = Sprint 24",
			"milestone.title != null", "milestone IS NOT NULL", "createdAt < -14d", "created_at <= 2026-03-01",
			"created_at < now() - interval '14 days'", "created_at < 14 days ago && weight >= 3", "due_date = today",
			"duration > 5m", "coverage > 10", "level >= maintainer", "len(labels) = 2", "labels.length > 1",
			"now - created_at > 2w", "not (state = merged)", "state NOT IN (merged, closed)", "!merged_at",
			"WHERE `state` <> merged",
		},
		"[2]": {
			"labels = null", "labels == []", "labels != bug", "not labels", "weight = none", `title = "It's \"fine\""`,
			`title = 'It''s "fine"'`, "merged_at - created_at > 2d", "(merged_at - created_at) >= 72",
			"author = merged_by", "author = @user-b", "author = 'User B'", "iid between 2 and 9",
		},
		"[10]": {"title ~ échec", "created_at = 2026-03-16", "created_at > 2026-03-15", "weight > 3"},
		"[1,10]": {
			"author = me", "labels.name = bug", "iid in [1, 10]", "iid = 1 || iid = 10",
			"title !~ fine", "weight",
		},
		"[2,10]": {"draft != true", "milestone = null", "iid = 2 or iid = 10 and state = merged"},
		"[]":     {"title = crash", "milestone.title = nothing"},
	} {
		for _, where := range expressions {
			got, err := answer(query.Spec{Where: where}, items)
			if got != want {
				t.Errorf("%s: got %s (%v), want %s", where, got, err, want)
			}
		}
	}
}

func TestOrderAndFigures(t *testing.T) {
	for spec, want := range map[query.Spec]string{
		{SortBy: "-iid"}:                                "[10,2,1]",
		{SortBy: "weight desc"}:                         "[10,1,2]",
		{SortBy: "weight"}:                              "[1,10,2]",
		{SortBy: "coverage"}:                            "[10,1,2]",
		{SortBy: "state, iid DESC", Top: 2}:             "[10,2]",
		{SortBy: "merged_at - created_at desc", Top: 1}: "[2]",
		{Stats: "COUNT(*)"}:                             `[{"COUNT(*)":3}]`,
		{Stats: "count", Where: "iid > 99"}:             `[{"count":0}]`,
		{Stats: "sum(weight) as w, distinct(author)"}:   `[{"w":8,"distinct(author)":2}]`,
		{Stats: "max(due_date)"}:                        `[{"max(due_date)":"2026-04-01"}]`,
		{Stats: "median(merged_at - created_at)"}:       `[{"median(merged_at - created_at)":37}]`,
		{GroupBy: "labels"}: `[{"labels":"bug","count":2},` +
			`{"labels":"type::fix","count":1},{"labels":null,"count":1}]`,
		{GroupBy: "created_at:week", SortBy: "created_at:week desc", Top: 2}: `[{"created_at:week":"2026-03-16",` +
			`"count":1},{"created_at:week":"2026-03-09","count":1}]`,
		{GroupBy: "author", Stats: "count(iid in (1, 2)), avg(weight)", SortBy: "-AVG( weight )"}: `[` +
			`{"author":"user-a","count(iid in (1, 2))":1,"avg(weight)":4},` +
			`{"author":"user-b","count(iid in (1, 2))":1,"avg(weight)":null}]`,
	} {
		got, err := answer(spec, items)
		if got != want {
			t.Errorf("%+v: got %s (%v), want %s", spec, got, err, want)
		}
	}
}

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	for spec, want := range map[query.Spec]string{
		{Where: "state opened"}:                        `at character 7, "opened": expected a comparison`,
		{Where: "state = "}:                            "expected a value\nA right example",
		{Where: "(draft"}:                              "expected )",
		{Where: "title = 'a"}:                          "quote is not closed",
		{Where: "state = opened order by iid"}:         `"order by iid": did not expect this`,
		{Where: "title.includes('a')"}:                 "no such function",
		{Where: "created_at > soon"}:                   "use a date",
		{Where: "created_at > 7d"}:                     "-14d for 14 days ago",
		{Where: "iid = one"}:                           "use a number",
		{Where: "title > 3"}:                           "it is text",
		{Where: "athr = me"}:                           "unknown [athr]",
		{Where: "milestone.titel = x"}:                 "unknown [milestone.titel]",
		{Where: strings.Repeat("(", 40)}:               "nested more than",
		{Where: strings.Repeat("a or ", 500)}:          "more than 2000 characters",
		{Stats: "total(weight)"}:                       "expected count, sum",
		{Stats: "avg(created_at)"}:                     "take a difference",
		{GroupBy: "state:week"}:                        "needs a time",
		{GroupBy: "created_at:quarter"}:                ":day, :week",
		{GroupBy: "state", SortBy: "weight"}:           "only these keys: state, count",
		{SortBy: "title - created_at"}:                 "two times or two numbers",
		{Where: "merged_at - created_at > 2026-03-01"}: "a number or a duration",
	} {
		got, err := answer(spec, items)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60v: got %s, %v; want %q", spec, got, err, want)
		}
	}
}

// A generated item, for which plain Go is the reference.
type generated struct {
	IID     int       `json:"iid"`
	Weight  *int      `json:"weight"`
	Labels  []string  `json:"labels"`
	Created time.Time `json:"created_at"`
}

var labels = []string{"a", "b", "c"}

func generate(random *rand.Rand) []generated {
	list := make([]generated, 1+random.IntN(40))
	for i := range list {
		list[i] = generated{
			IID:     i,
			Labels:  []string{},
			Created: env.Now.Add(-time.Duration(random.IntN(200)) * time.Hour),
		}
		if random.IntN(4) > 0 {
			list[i].Weight = new(random.IntN(12))
		}
		for _, label := range labels {
			if random.IntN(2) == 0 {
				list[i].Labels = append(list[i].Labels, label)
			}
		}
	}
	return list
}

// condition returns a random expression and the same test in Go.
func condition(random *rand.Rand, depth int) (string, func(generated) bool) {
	n := random.IntN(12)
	label := labels[random.IntN(len(labels))]
	choices := 9
	if depth == 0 {
		choices = 6
	}
	choice := random.IntN(choices)
	switch choice {
	case 0:
		return fmt.Sprint("weight < ", n), func(g generated) bool { return g.Weight != nil && *g.Weight < n }
	case 1:
		return fmt.Sprint("weight != ", n), func(g generated) bool { return g.Weight == nil || *g.Weight != n }
	case 2:
		return "weight = null", func(g generated) bool { return g.Weight == nil }
	case 3:
		return "labels = " + label, func(g generated) bool { return slices.Contains(g.Labels, label) }
	case 4:
		return "labels != " + label, func(g generated) bool { return !slices.Contains(g.Labels, label) }
	case 5:
		since := env.Now.Add(-time.Duration(10*n+1) * time.Hour)
		return fmt.Sprintf("created_at >= -%dh", 10*n+1), func(g generated) bool { return !g.Created.Before(since) }
	}
	left, a := condition(random, depth-1)
	right, b := condition(random, depth-1)
	switch choice {
	case 6:
		return "not (" + left + ")", func(g generated) bool { return !a(g) }
	case 7:
		return "(" + left + ") AND (" + right + ")", func(g generated) bool { return a(g) && b(g) }
	}
	return left + " || " + right, func(g generated) bool { return a(g) || b(g) }
}

func TestAgreesWithAPlainReference(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		list := generate(random)
		where, holds := condition(random, 3)
		matching := slices.DeleteFunc(slices.Clone(list), func(g generated) bool { return !holds(g) })
		top := 1 + random.IntN(10)

		got, err := answer(query.Spec{Where: where, SortBy: "-weight", Top: top}, jsonobj.Encode(list))
		want := heaviest(matching, top)
		if got != want {
			t.Fatalf("%s: got %s (%v), want %s", where, got, err, want)
		}
		const stats = "count, sum(weight) as sum, median(weight) as median, p90(weight) as p90, min(weight) as min"
		got, err = answer(query.Spec{Where: where, GroupBy: "labels", Stats: stats}, jsonobj.Encode(list))
		if err != nil {
			t.Fatal(err)
		}
		for _, label := range labels {
			row := gjson.Get(got, `#(labels=="`+label+`").[count,sum,median,p90,min]`).Raw
			want := figures(matching, label)
			if row != want {
				t.Fatalf("%s, label %s: got %s, want %s", where, label, row, want)
			}
		}
	}
}

func heaviest(list []generated, top int) string {
	weight := func(g generated) int { return *cmp.Or(g.Weight, new(-1)) }
	sorted := slices.Clone(list)
	slices.SortStableFunc(sorted, func(a, b generated) int { return weight(b) - weight(a) })
	iids := []int{}
	for _, g := range sorted[:min(top, len(sorted))] {
		iids = append(iids, g.IID)
	}
	return jsonobj.Encode(iids)
}

func figures(list []generated, label string) string {
	count := 0
	sum := 0
	var weights []int
	for _, g := range list {
		if !slices.Contains(g.Labels, label) {
			continue
		}
		count++
		if g.Weight != nil {
			sum += *g.Weight
			weights = append(weights, *g.Weight)
		}
	}
	slices.Sort(weights)
	n := len(weights)
	switch {
	case count == 0:
		return ""
	case n == 0:
		return fmt.Sprintf("[%d,null,null,null,null]", count)
	}
	median := float64(weights[n/2])
	if n%2 == 0 {
		median = float64(weights[n/2-1]+weights[n/2]) / 2
	}
	p90 := weights[int(math.Ceil(float64(n*9)/10))-1]
	return fmt.Sprintf("[%d,%d,%v,%d,%d]", count, sum, median, p90, weights[0])
}

func TestAScanStopsOnlyWhereTheOrderProvesIt(t *testing.T) {
	old := gjson.Parse(`{"created_at":"2026-01-01T00:00:00Z"}`)
	for where, want := range map[string]bool{
		"created_at > -14d":               true,
		"iid > 3 and created_at >= -14d":  true,
		"created_at > -365d":              false,
		"created_at < -14d":               false,
		"iid > 3 or created_at > -14d":    false,
		"not (created_at > -14d)":         false,
		"updated_at > -14d":               false,
		"created_at - updated_at > 14d":   false,
		"created_at != 2026-03-01":        false,
		"created_at between -30d and -1d": true,
	} {
		q, err := query.Compile(query.Spec{Where: where}, env)
		if err != nil || (q.Relevant("created_at", []gjson.Result{old}) == 0) != want {
			t.Errorf("%s: want %v (%v)", where, want, err)
		}
	}
}

// FuzzQuestion holds any text to an error or an answer in valid JSON.
func FuzzQuestion(f *testing.F) {
	f.Add("draft and (labels in (bug, 'x') or merged_at - created_at > 2d)", "-weight", "", "")
	f.Add("title like '%a_'", "-count", "labels, created_at:week", "count, p90(weight), count(distinct author)")
	f.Fuzz(func(t *testing.T, where, sortBy, groupBy, stats string) {
		got, err := answer(query.Spec{Where: where, SortBy: sortBy, GroupBy: groupBy, Stats: stats}, items)
		if err == nil && !gjson.Valid(got) {
			t.Fatalf("not JSON: %s", got)
		}
	})
}
