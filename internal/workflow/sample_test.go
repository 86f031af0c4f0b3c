package workflow_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	sampleProject = "/projects/42"
	workBranch    = "work"
)

// sampleCall runs an action in the sample's project 42. args is a format for further members.
func sampleCall(s *gitlabtest.Demo, action, args string, values ...any) gitlabtest.Result {
	return s.Call(action, inSample(args, values...))
}

func inSample(args string, values ...any) string {
	return strings.TrimSuffix(`{"project_id":42,`+fmt.Sprintf(args, values...), ",") + "}"
}

// commitFiles writes whole files, given as path, content, path, content.
// A branch that does not exist starts from main.
func commitFiles(s *gitlabtest.Demo, branch string, files ...string) {
	if _, err := s.Try("branch.get", inSample(`"branch_name":%q`, branch)); err != nil {
		sampleCall(s, "branch.create", `"branch":%q,"ref":"main"`, branch)
	}
	var actions []obj
	for file := range slices.Chunk(files, 2) {
		action := "update"
		_, err := s.Try("repository.file_metadata", inSample(`"file_path":%q,"ref":%q`, file[0], branch))
		if err != nil {
			action = "create"
		}
		actions = append(actions, obj{"action": action, "file_path": file[0], "content": file[1]})
	}
	s.GitLab.Advance(time.Minute)
	sampleCall(s, "repository.commit_create", `"branch":%q,"commit_message":"Change files","actions":%s`,
		branch, jsonobj.Encode(actions))
}

// A sampleMR is a merge request in project 42.
type sampleMR struct {
	*gitlabtest.Demo
	iid int64
}

// openMergeRequest commits the files to workBranch and proposes it for main.
func openMergeRequest(s *gitlabtest.Demo, files ...string) sampleMR {
	commitFiles(s, workBranch, files...)
	opened := sampleCall(s, "merge_request.create",
		`"source_branch":%q,"target_branch":"main","title":"Work"`, workBranch)
	return sampleMR{s, opened.JSON.Get("iid").Int()}
}

func (mr sampleMR) args(more string, values ...any) string {
	return inSample(`"merge_request_iid":%d,%s`, mr.iid, fmt.Sprintf(more, values...))
}

func (mr sampleMR) call(action, more string, values ...any) gitlabtest.Result {
	return mr.Call(action, mr.args(more, values...))
}

func (mr sampleMR) route(rest string) string {
	return fmt.Sprintf("%s/merge_requests/%d%s", sampleProject, mr.iid, rest)
}

// numberedLines returns "line 1" to "line count", with the given lines reading "changed N".
func numberedLines(count int, changed ...int) string {
	var text strings.Builder
	for n := 1; n <= count; n++ {
		word := "line"
		if slices.Contains(changed, n) {
			word = "changed"
		}
		fmt.Fprintf(&text, "%s %d\n", word, n)
	}
	return text.String()
}
