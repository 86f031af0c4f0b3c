package find_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/find"
)

func everything(*catalog.Action) bool { return true }

// measure holds a file of "query, tab, right actions" lines to the promised accuracy. -v lists the misses.
func measure(t *testing.T, file string, leastFirst, leastTopFive int) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var total, first, topFive, doubted int
	for line := range strings.Lines(string(data)) {
		query, right, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if query == "query" || query == "" || query[0] == '#' {
			continue
		}
		hits, weak := find.Search(query, 5, everything)
		var ids []string
		for _, a := range hits {
			ids = append(ids, a.ID)
		}
		rank := slices.IndexFunc(ids, func(id string) bool { return slices.Contains(strings.Fields(right), id) })
		total++
		if rank >= 0 {
			topFive++
		}
		if rank == 0 {
			first++
			if weak {
				doubted++
			}
		} else {
			t.Logf("rank %d: %q wants %s, got %v", rank+1, query, right, ids)
		}
	}
	t.Logf("%d queries: first %d, top five %d, first but called weak %d", total, first, topFive, doubted)
	if doubted*100 > 3*total {
		t.Errorf("%d right answers are called weak", doubted)
	}
	if total == 0 || first*100 < leastFirst*total || topFive*100 < leastTopFive*total {
		t.Errorf("of %d queries, %d have the right action first and %d in the top five", total, first, topFive)
	}
}

func TestWeakMatchSaysSo(t *testing.T) {
	for query, want := range map[string]bool{
		"order a pizza with extra cheese": true, "zzzz qqqq": true, "": true, "что это": true,
		"book a flight to Berlin": true, "tell me a joke": true,
		"list merge requests": false, "creat isue": false, "whoami": false,
	} {
		_, weak := find.Search(query, 5, everything)
		if weak != want {
			t.Errorf("%q: weak is %v", query, weak)
		}
	}
}

func TestAQuestionNeverRanksAWriteFirst(t *testing.T) {
	forms := []string{"how many times did we %s", "who can %s?", "when did Ana %s", "which bots %s most often"}
	for _, a := range catalog.All() {
		if a.Effect == catalog.Read || !a.Is(catalog.Everyday) {
			continue
		}
		for _, form := range forms {
			query := fmt.Sprintf(form, strings.ToLower(a.Summary))
			hits, _ := find.Search(query, 1, everything)
			if hits[0].Effect != catalog.Read {
				t.Errorf("%q gives %s", query, hits[0].ID)
			}
		}
	}
}

func TestEveryActionIsFoundByItsID(t *testing.T) {
	for _, a := range catalog.All() {
		if hits, weak := find.Search(a.ID, 1, everything); weak || hits[0] != a {
			t.Errorf("%s is not first, or weak (%v)", a.ID, weak)
		}
	}
}

func TestOnlyAllowedActionsAreFound(t *testing.T) {
	hits, _ := find.Search("delete a branch", 20, func(a *catalog.Action) bool { return a.Effect == catalog.Read })
	if len(hits) != 20 || slices.ContainsFunc(hits, func(a *catalog.Action) bool { return a.Effect != catalog.Read }) {
		t.Errorf("got %d hits, or a write among them", len(hits))
	}
}

func FuzzSearch(f *testing.F) {
	for _, seed := range []string{"list open PRs in a/b", `comment "x y" on !7?`, "' ` #", "re-run hte pipline"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		if hits, weak := find.Search(query, 5, everything); len(hits) > 5 || len(hits) == 0 && !weak {
			t.Errorf("%q: %d hits, weak %v", query, len(hits), weak)
		}
	})
}

func BenchmarkSearch(b *testing.B) {
	for name, query := range map[string]string{
		"usual": "list open merge requests in a project",
		"long":  strings.Repeat("pleese shwo hte faild pipelnes porject comits brnaches relaeses varibales ", 4)[:256],
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				find.Search(query, 5, everything)
			}
		})
	}
}

// The ranking and the vocabulary were tuned on these.
func TestDevelopmentQueries(t *testing.T) { measure(t, "testdata/development.tsv", 90, 99) }

// These were written without sight of the ranking, and nothing is tuned on them. None stands in the development set.
func TestHeldOutQueries(t *testing.T) { measure(t, "testdata/heldout.tsv", 87, 98) }

// Whole questions and requests, with names, dates and slips. The ranking was tuned on these too.
func TestTasks(t *testing.T) { measure(t, "testdata/tasks.tsv", 90, 99) }

// More of that kind, written without sight of the ranking. Nothing is tuned on them.
// The bounds guard against a fall; the aim is 85 and 98.
func TestHeldOutTasks(t *testing.T) { measure(t, "testdata/tasks_heldout.tsv", 85, 97) }

// Model-labelled, in several voices: terse keywords, whole requests, GitHub's words. The ranking was tuned on these.
func TestVoices(t *testing.T) { measure(t, "testdata/voices.tsv", 89, 98) }

// Drawn at random from the same writing before any tuning. The aim is 85 and 98.
func TestHeldOutVoices(t *testing.T) { measure(t, "testdata/voices_heldout.tsv", 84, 93) }

func TestAChangeThatEndsInAMergeRequestIsAnEdit(t *testing.T) {
	for _, query := range []string{
		"One edit and a merge request in 50 projects",
		"bump the base image in every repo's Dockerfile and open PRs",
	} {
		hits, _ := find.Search(query, 1, everything)
		if hits[0].ID != "repository.edit" {
			t.Errorf("%q gives %s", query, hits[0].ID)
		}
	}
}
