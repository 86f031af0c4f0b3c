package workflow_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

const notesAction = "release.notes"

func TestReleaseNotesBetweenTags(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		const between = `"from":"v1.0.0","to":"v1.1.0"`
		gitlabtest.Golden(t, "release_notes", sampleCall(s, notesAction, between).Markdown)
		has(t, sampleCall(s, notesAction, between+`,"labels":["Feature"]`).JSON, "groups.#.label",
			`["Feature","Other"]`)
		has(t, sampleCall(s, notesAction, `"from":"v1.1.0"`).JSON, "merge_requests_count", "0")
		s.Refused(notesAction, inSample(`"from":"v9"`), "v9 and HEAD could not be compared")
	})
}

func mergeOne(s *gitlabtest.Demo, name string) int64 {
	commitFiles(s, name, name, "x")
	opened := sampleCall(s, "merge_request.create", `"source_branch":%q,"target_branch":"main","title":"T"`, name)
	s.GitLab.Advance(time.Hour)
	sampleCall(s, "merge_request.merge", `"merge_request_iid":%d`, opened.JSON.Get("iid").Int())
	return opened.JSON.Get("iid").Int()
}

func TestReleaseNotesStartAtTheLastTag(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		commitFiles(s, "maintenance", "fix", "x")
		sampleCall(s, "tag.create", `"tag_name":"elsewhere","ref":"maintenance"`)
		iid := mergeOne(s, "a")
		has(t, sampleCall(s, notesAction, "").JSON, "from", "v1.1.0", "groups.0.merge_requests.#.iid",
			fmt.Sprintf("[%d]", iid))
		has(t, sampleCall(s, notesAction, `"to":"v1.1.0"`).JSON, "from", "v1.0.0", "merge_requests_count", "2")
		shows(t, sampleCall(s, notesAction, `"to":"v1.0.0"`), "starts at the first commit")

		sampleCall(s, "tag.create", `"tag_name":"v1.2.0","ref":"main"`)
		has(t, sampleCall(s, notesAction, "").JSON, "from", "v1.2.0", "merge_requests_count", "0")
	})
}

func TestReleaseNotesHaveEachMergeRequestOnceWhileTheListShifts(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	var merged []int64
	for i := range 12 {
		merged = append(merged, mergeOne(s, fmt.Sprint("b", i)))
	}
	// Pages of five. Before each, a merge request is updated: first one that was not in the list, then others.
	updates := make(chan int64, 3)
	for _, iid := range []int64{merged[0], 2, merged[1]} {
		updates <- iid
	}
	close(updates)
	s.Server.Handle("GET "+sampleProject+"/merge_requests", func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		query.Set("per_page", "5")
		r.URL.RawQuery = query.Encode()
		s.GitLab.ServeHTTP(w, r)
		if iid, more := <-updates; more {
			s.GitLab.Advance(time.Minute)
			_, err := s.Try("merge_request.update", inSample(`"merge_request_iid":%d,"title":"Updated"`, iid))
			if err != nil {
				t.Error(err)
			}
		}
	})
	var listed []int64
	notes := sampleCall(s, notesAction, `"from":"v1.1.0"`)
	for _, iid := range notes.JSON.Get("groups.0.merge_requests.#.iid").Array() {
		listed = append(listed, iid.Int())
	}
	if !slices.Equal(listed, merged) {
		t.Errorf("listed %v, want %v", listed, merged)
	}
}
