package jobs

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
)

const day = 24 * time.Hour

// GitLab is a sample instance with its large group, and direct access to its API for working out the truth.
type GitLab struct{ *demo.GitLab }

// NewGitLab builds an instance of the release, so that no job pays for that.
func NewGitLab(release string) *GitLab {
	g := &GitLab{demo.Playing(release)}
	g.get(project(Shop))
	return g
}

func project(path string) string { return "/projects/" + url.PathEscape(path) }

func (g *GitLab) read(path string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, demo.URL+"/api/v4"+path, nil)
	request.Header.Set("Private-Token", demo.Token)
	answer := httptest.NewRecorder()
	g.ServeHTTP(answer, request)
	return answer
}

// get makes a read that must succeed.
func (g *GitLab) get(path string) gjson.Result {
	answer := g.read(path)
	if answer.Code != http.StatusOK {
		panic(fmt.Sprintf("GET %s: %d %s", path, answer.Code, answer.Body))
	}
	return gjson.Parse(answer.Body.String())
}

// all reads a list until a page is not full.
func (g *GitLab) all(path string) []gjson.Result {
	const pageSize = 100
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	var items []gjson.Result
	for page := 1; len(items) == (page-1)*pageSize; page++ {
		items = append(items, g.get(path+separator+"per_page=100&page="+strconv.Itoa(page)).Array()...)
	}
	return items
}

// projects returns the paths of a group's projects, with those of its subgroups.
func (g *GitLab) projects(group string) []string {
	return column(g.all("/groups/"+url.PathEscape(group)+"/projects?include_subgroups=true"), "path_with_namespace")
}

// file returns a file's content, or "" if it or its ref does not exist.
func (g *GitLab) file(projectPath, ref, path string) string {
	file := project(projectPath) + "/repository/files/" + url.PathEscape(path)
	answer := g.read(file + "/raw?ref=" + url.QueryEscape(ref))
	if answer.Code != http.StatusOK {
		return ""
	}
	return answer.Body.String()
}

// filesHolding reads every file of a project's default branch.
func (g *GitLab) filesHolding(projectPath, text string) []string {
	var paths []string
	for _, entry := range having(g.all(project(projectPath)+"/repository/tree?recursive=true"), "type", "blob") {
		path := entry.Get("path").Str
		if strings.Contains(g.file(projectPath, "main", path), text) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (g *GitLab) mergeRequests() []gjson.Result { return g.all(project(Shop) + "/merge_requests") }

// mergeRequestFrom returns the iid and the route of the shop's merge request from a branch.
func (g *GitLab) mergeRequestFrom(branch string) (iid, route string) {
	iid = having(g.mergeRequests(), "source_branch", branch)[0].Get("iid").String()
	return iid, project(Shop) + "/merge_requests/" + iid
}

// age returns how long ago a field's time was.
func (g *GitLab) age(item gjson.Result, field string) time.Duration {
	return g.Now().Sub(item.Get(field).Time())
}

func having(items []gjson.Result, field, value string) []gjson.Result {
	var kept []gjson.Result
	for _, item := range items {
		if item.Get(field).String() == value {
			kept = append(kept, item)
		}
	}
	return kept
}

func column(items []gjson.Result, field string) []string {
	values := make([]string, len(items))
	for i, item := range items {
		values[i] = item.Get(field).String()
	}
	return values
}
