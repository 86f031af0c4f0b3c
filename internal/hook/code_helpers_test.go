package hook_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// inProject returns parameters for the sample's project 42; more is a format for further members.
func inProject(more string, values ...any) string {
	return strings.TrimSuffix(`{"project_id":42,`+fmt.Sprintf(more, values...), ",") + "}"
}

// push commits whole files, given as path, content, path, content, and returns the commit's short id.
func push(s *gitlabtest.Demo, branch string, files ...string) string {
	var actions []string
	for file := range slices.Chunk(files, 2) {
		verb := "update"
		_, err := s.Try("repository.file_metadata", inProject(`"file_path":%q,"ref":%q`, file[0], branch))
		if err != nil {
			verb = "create"
		}
		content := base64.StdEncoding.EncodeToString([]byte(file[1]))
		action := jsonobj.Object{}.With("action", verb).With("file_path", file[0])
		actions = append(actions, string(action.With("content", content).With("encoding", "base64").JSON()))
	}
	s.GitLab.Advance(time.Minute)
	params := inProject(`"branch":%q,"commit_message":"Push","actions":[%s]`, branch, strings.Join(actions, ","))
	return s.Call("repository.commit_create", params).JSON.Get("id").Str[:8]
}

// mergeBranch merges a branch into main through a merge request, and returns its iid.
func mergeBranch(s *gitlabtest.Demo, branch string) string {
	opened := s.Call("merge_request.create", inProject(`"source_branch":%q,"target_branch":"main","title":"T"`, branch))
	iid := opened.JSON.Get("iid").Raw
	s.GitLab.Advance(time.Hour)
	s.Call("merge_request.merge", inProject(`"merge_request_iid":%s`, iid))
	return iid
}

func numberedLines(count int, word string) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, "%s %d\n", word, n+1)
	}
	return text.String()
}
