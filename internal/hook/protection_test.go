package hook_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

const (
	rulesRoute         = "/projects/42/protected_branches"
	developersMayMerge = `"branch_name":"main","merge_access_level":"developer"`
)

func TestWhoMayMergeChangesOnFree(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		s.Refused("branch.protect", inProject(developersMayMerge), "branch.update_protected")
		asking := s.Server.Session(engine.Options{})
		asking.Refused("branch.update_protected", inProject(developersMayMerge), "confirm")
		asking.Call("branch.update_protected", inProject(developersMayMerge+`,"allow_force_push":true,"confirm":true`))
		s.Call("branch.update_protected", inProject(`"branch_name":"main","allowed_to_push":[{"access_level":0}]`))
		expect(t, s.Call("branch.list_protected", inProject(`"search":"main"`)), "protected_branches.#.name",
			`["main"]`, "protected_branches.0.merge_access_levels.#.access_level", "[30]",
			"protected_branches.0.push_access_levels.#.access_level", "[0]",
			"protected_branches.0.allow_force_push", "true")
		s.Refused("branch.update_protected", inProject(`"branch_name":"main","allowed_to_merge":[{"user_id":1}]`),
			"needs Premium", "merge_access_level")
		expectText(t, s.Call("tag.protect", inProject(`"tag_name":"x*","allowed_to_create":[{"access_level":30}]`)),
			"without all of allowed_to_create")
	})
}

// Whichever write is the first to fail, and whether or not GitLab recovers, a rule covers the branch.
func TestNoFailureLeavesABranchUnprotected(t *testing.T) {
	const writes = 5
	for failing := range int32(writes) {
		for _, recovers := range []bool{true, false} {
			s := gitlabtest.Sample(t, demo.Newest)
			var count atomic.Int32
			s.Server.Fallback = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Method != http.MethodGet {
					index := count.Add(1) - 1
					if index == failing || index > failing && !recovers {
						gitlabtest.Answer(422, `{"message":"Refused"}`)(w, r)
						return
					}
				}
				s.GitLab.ServeHTTP(w, r)
			})
			result, err := s.Try("branch.update_protected", inProject(developersMayMerge))
			if count.Load() <= failing || err == nil && !result.Partial {
				t.Errorf("write %d was not reached, or nothing says that it failed", failing)
			}
			expect(t, s.Call("branch.get", inProject(`"branch_name":"main"`)), "protected", "true")
			listed := s.Call("branch.list_protected", inProject(`"search":"main"`))
			rules := listed.JSON.Get("protected_branches.#.name").Raw
			told := err == nil || strings.Contains(err.Error(), "main*")
			if rules != `["main"]` && recovers && !told {
				t.Errorf("write %d left %s: %v", failing, rules, err)
			}
		}
	}
}

func TestWhoMayMergeChangesInPlaceOnPremium(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	s.Server.Reply("GET "+rulesRoute+"/main", 200,
		`{"name":"main","merge_access_levels":[{"id":1,"access_level":40},{"id":2,"access_level":40,"user_id":7}]}`)
	s.Server.Reply("PATCH "+rulesRoute+"/main", 200,
		`{"name":"main","merge_access_levels":[{"id":3,"access_level":30},{"id":2,"access_level":40,"user_id":7}]}`)
	s.Call("branch.update_protected", inProject(developersMayMerge))
	const want = `{"allowed_to_merge":[{"id":1,"_destroy":true},{"access_level":30}]}`
	sent := s.Server.Requests()
	if len(sent) != 2 || sent[1].Body != want {
		t.Errorf("sent %v", sent)
	}
}
