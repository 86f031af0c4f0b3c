package contract

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// readsByPost are the reads that GitLab takes by POST, because their input is too big for a URL.
var readsByPost = []string{
	"model_registry.experiment_search", "model_registry.run_search", "model_registry.version_latest",
	"orbit.query", "orbit.query_text", "orbit.rpc", "repository.markdown_render", "search.glql", "template.lint",
}

// irreversible matches, by route alone, what cannot be undone or hands out access.
var irreversible = []struct{ kind, pattern string }{
	{"deleting", `^DELETE |/delete$|/delete_merged_branches$`},
	{"revoking", `/revoke$`},
	{"rotating", `/(rotate|renew-secret|reset_\w+_token)$`},
	{"merging", `^PUT .*/merge$|^POST .*/merge_trains/merge_requests/{}$|^POST /topics/merge$`},
	{"erasing", `/erase$`},
	{"unprotecting", `/unprotect$|^(PUT|PATCH) .*/(protected_\w+|protection/(\w+/)?rules)/{}$`},
	{"transferring", `^(PUT|POST) .*/transfer(_to_\w+)?$|^POST /groups/{}/projects/{}$`},
	{"blocking", `^POST /users/{}/(block|ban|deactivate|reject)$|/disable_two_factor$`},
	{"issuing a credential", `^POST .*/(\w*tokens|triggers|client_keys|applications)$|^POST (/user)?/runners$`},
	{"adding a key", `^POST .*/(keys|gpg_keys|deploy_keys|deploy_keys/{}/enable|ssh_certificates)$`},
	{"letting someone in", `^POST .*/(members|invitations|share|\w*allowlist|\w+_group_links)$`},
	{"importing members", `^POST .*/import_project_members/{}$`},
	{"approving someone", `/(access_requests|members|users)/{}/approve$|/approve_all$`},
	{"sending data elsewhere", `^POST .*/(hooks|remote_mirrors|external_status_checks|geo_sites|offline_exports)$`},
	{"connecting a service", `^PUT .*/integrations/{}$`},
}

// destructiveWord matches the same by name, which also covers GraphQL rows and workflows.
var destructiveWord = regexp.MustCompile(
	`(^|_)(delete|destroy|revoke|rotate|erase|unprotect|purge)(_|$)|(^|_)(transfer|block|ban)$|^merge$`,
)

func everyRow() []*catalog.Action {
	all := catalog.All()
	for _, d := range catalog.Domains() {
		all = append(all, d.Steps()...)
	}
	return all
}

func TestReadsChangeNothing(t *testing.T) {
	var posted []string
	for _, a := range everyRow() {
		for _, route := range a.Routes {
			switch method := route.Method(); {
			case route.IsGraphQL():
				mutates := graphQLOperation(t, route).Operation == ast.Mutation
				if mutates != (a.Effect != catalog.Read) {
					t.Errorf("%s is a %s, which does not fit the kind of its operation %s", a.ID, a.Effect, route)
				}
			case method == "GET" || method == "HEAD":
				// GitLab writes a ref when asked for this one.
				if (a.Effect != catalog.Read) != (a.ID == "merge_request.merge_ref") {
					t.Errorf("%s is a %s, yet sends %s", a.ID, a.Effect, route)
				}
			case a.Effect == catalog.Read && method == "POST":
				posted = append(posted, a.ID)
			case a.Effect == catalog.Read:
				t.Errorf("%s passes as a read, yet sends %s", a.ID, route)
			}
		}
	}
	slices.Sort(posted)
	if !slices.Equal(slices.Compact(posted), readsByPost) {
		t.Errorf("the reads that send POST are\n%q, want\n%q", posted, readsByPost)
	}
}

// losesNothing reports whether a row only takes back a reaction, or what the same call has just made.
func losesNothing(a *catalog.Action) bool {
	reaction := len(a.Routes) == 1 && strings.HasSuffix(a.Routes[0].Shape(), "/award_emoji/{}")
	return reaction || a.Is(catalog.Step) && strings.HasSuffix(a.Name, "_undo")
}

func TestWhatCannotBeUndoneIsDestructive(t *testing.T) {
	rows := slices.DeleteFunc(everyRow(), losesNothing)
	for _, rule := range irreversible {
		pattern := regexp.MustCompile(rule.pattern)
		matches := func(r catalog.Route) bool { return r.Method() != "GET" && pattern.MatchString(r.Shape()) }
		matched := false
		for _, a := range rows {
			if !slices.ContainsFunc(a.Routes, matches) {
				continue
			}
			matched = true
			if a.Effect != catalog.Destructive {
				t.Errorf("%s is a %s, but %s is destructive", a.ID, a.Effect, rule.kind)
			}
		}
		if !matched {
			t.Errorf("no row matches the rule for %s", rule.kind)
		}
	}
	for _, a := range rows {
		if destructiveWord.MatchString(a.Name) && a.Effect != catalog.Destructive {
			t.Errorf("%s is a %s, but its name says that it destroys", a.ID, a.Effect)
		}
	}
}

// A write that is harmless as a rule needs confirmation when it forces a commit or points data at a new address.
func TestRiskyParametersNeedConfirmation(t *testing.T) {
	risky := map[string]*regexp.Regexp{
		"force":        regexp.MustCompile(`/repository/`),
		"url":          regexp.MustCompile(`/(hooks|mirror|remote_mirrors|geo_sites)`),
		"external_url": regexp.MustCompile(`/external_status_checks`),
		"upload":       regexp.MustCompile(`/export$`),
	}
	seen := map[string]bool{}
	for _, a := range catalog.All() {
		for name, routes := range risky {
			if a.Effect != catalog.Write || len(a.Routes) == 0 || a.Params().Find(name) == nil ||
				!routes.MatchString(a.Routes[0].Shape()) {
				continue
			}
			seen[name] = true
			if !slices.Contains(a.RiskyArguments(), name) {
				t.Errorf("%s takes %s without confirmation", a.ID, name)
			}
		}
	}
	if len(seen) != len(risky) {
		t.Errorf("only %v of the risky parameters were found", seen)
	}
}

func TestNewCredentialsAreShown(t *testing.T) {
	issues := regexp.MustCompile(`^POST .*/(\w*tokens|triggers|applications|rotate|renew-secret|reset_\w+_token)$`)
	for _, a := range catalog.All() {
		if len(a.Routes) > 0 && issues.MatchString(a.Routes[0].Shape()) && !a.Is(catalog.ShowsSecret) {
			t.Errorf("%s would mask a credential that cannot be had again", a.ID)
		}
	}
}

func TestSummariesAreShortAndDistinct(t *testing.T) {
	for _, d := range catalog.Domains() {
		owners := map[string]string{}
		for _, a := range d.Actions() {
			words := len(strings.Fields(a.Summary))
			if words < 2 || words > 14 || len(a.Summary) > 90 ||
				strings.HasSuffix(a.Summary, ".") {
				t.Errorf("%s: want one short phrase, got %q", a.ID, a.Summary)
			}
			if other, taken := owners[plain(a.Summary)]; taken {
				t.Errorf("%s and %s share the summary %q", other, a.ID, a.Summary)
			}
			owners[plain(a.Summary)] = a.ID
		}
	}
}

// plain drops what does not tell two sentences apart.
func plain(sentence string) string {
	words := strings.Fields(strings.ToLower(strings.Trim(sentence, ". \n")))
	return strings.Join(
		slices.DeleteFunc(words, func(word string) bool { return word == "a" || word == "an" || word == "the" }),
		" ",
	)
}

func graphQLOperation(t *testing.T, route catalog.Route) *ast.OperationDefinition {
	op := catalog.Documents().Operations.ForName(route.Path())
	if op == nil {
		t.Fatalf("no document holds %s", route)
	}
	return op
}
