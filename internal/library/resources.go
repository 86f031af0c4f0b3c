package library

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// Scheme starts every resource's URI.
const Scheme = "gitlab://"

// ErrNotFound means that a URI names no resource, or nothing that GitLab shows to this caller.
var ErrNotFound = errors.New("resource not found")

//go:embed guides
var guides embed.FS

// Resource is a URI, or a template of them, bound to an action or a guide.
type Resource struct {
	Name, Description string
	Subscribable      bool
	path              string
	call              call // takes the path's variables too; empty for a guide
}

const (
	project = "project/{project_id}"
	group   = "group/{group_id}"
	mr      = project + "/mr/{merge_request_iid}"
)

// Resources lists them all, but for the tool manifest, which belongs to the server.
var Resources = []Resource{
	{"current_user", "The signed-in user", false, "user/current", "user.current"},
	{"groups", "Your groups", false, "groups", "group.list max_items=1000"},
	{"git_workflow", "Guide: from branch to release", false, "guides/git-workflow", ""},
	{
		"merge_request_hygiene",
		"Guide: merge requests that are easy to review",
		false,
		"guides/merge-request-hygiene",
		"",
	},
	{"conventional_commits", "Guide: commit messages", false, "guides/conventional-commits", ""},
	{"code_review", "Guide: reviewing a change", false, "guides/code-review", ""},
	{"pipeline_troubleshooting", "Guide: why a pipeline fails", false, "guides/pipeline-troubleshooting", ""},

	{"project", "A project, by id or escaped path", true, project, "project.get"},
	{"file", "A file's text at a ref", true, project + "/file/{ref}/{+path}", "repository.file_get"},
	{"wiki_page", "A wiki page", true, project + "/wiki/{slug}", "wiki.get"},
	{"branch", "A branch and its last commit", true, project + "/branch/{branch}", "branch.get"},
	{"tag", "A tag", true, project + "/tag/{tag_name}", "tag.get"},
	{"release", "A release and its notes", true, project + "/release/{tag_name}", "release.get"},
	{"label", "A label, by id or name", true, project + "/label/{label_id}", "project.label_get"},
	{"milestone", "A milestone", true, project + "/milestone/{milestone_iid}", "project.milestone_get"},
	{"board", "An issue board", true, project + "/board/{board_id}", "project.board_get"},
	{"deployment", "A deployment", true, project + "/deployment/{deployment_id}", "environment.deployment_get"},
	{"environment", "An environment", true, project + "/environment/{environment_id}", "environment.get"},
	{"job", "A CI job", true, project + "/job/{job_id}", "job.get"},
	{"feature_flag", "A feature flag", true, project + "/feature_flag/{name}", "feature_flags.feature_flag_get"},
	{"deploy_key", "A deploy key", true, project + "/deploy_key/{deploy_key_id}", "access.deploy_key_get"},
	{"project_snippet", "A project's snippet", true, project + "/snippet/{snippet_id}", "snippet.project_get"},
	{"issue", "An issue", true, project + "/issue/{issue_iid}", "issue.get"},
	{"merge_request", "A merge request", true, mr, "merge_request.get"},
	{"merge_request_notes", "A merge request's comments", true, mr + "/notes", "mr_review.note_list max_items=1000"},
	{
		"merge_request_discussions",
		"A merge request's threads",
		true,
		mr + "/discussions",
		"mr_review.discussion_list max_items=1000",
	},
	{"latest_pipeline", "The default branch's latest pipeline", true, project + "/pipelines/latest", "pipeline.latest"},
	{"pipeline", "A pipeline", true, project + "/pipeline/{pipeline_id}", "pipeline.get"},
	{"pipeline_jobs", "A pipeline's jobs", true, project + "/pipeline/{pipeline_id}/jobs", "job.list max_items=1000"},
	{"project_members", "A project's members", false, project + "/members", "project.members max_items=1000"},
	{"labels", "A project's labels", false, project + "/labels", "project.label_list max_items=1000"},
	{"milestones", "A project's milestones", false, project + "/milestones", "project.milestone_list max_items=1000"},
	{"branches", "A project's branches", false, project + "/branches", "branch.list max_items=1000"},
	{"issues", "A project's open issues", false, project + "/issues", "issue.list state=opened max_items=1000"},
	{"releases", "A project's releases", false, project + "/releases", "release.list max_items=1000"},
	{"tags", "A project's tags", false, project + "/tags", "tag.list max_items=1000"},
	{"commit", "A commit", false, project + "/commit/{sha}", "repository.commit_get"},

	{"group", "A group, by id or escaped path", true, group, "group.get"},
	{"group_label", "A group's label", true, group + "/label/{label_id}", "group.group_label_get"},
	{"group_milestone", "A group's milestone", true, group + "/milestone/{milestone_iid}", "group.group_milestone_get"},
	{"group_members", "A group's members", false, group + "/members", "group.members max_items=1000"},
	{"group_projects", "A group's projects", false, group + "/projects", "group.projects max_items=1000"},
	{"snippet", "A personal snippet", true, "snippet/{snippet_id}", "snippet.get"},
}

// URI returns the resource's URI or, if it is a template, its RFC 6570 form.
func (r *Resource) URI() string { return Scheme + r.path }

// IsTemplate reports whether the URI has variables.
func (r *Resource) IsTemplate() bool { return strings.Contains(r.path, "{") }

// Action returns the id of the action that reads the resource, or "" for a guide.
func (r *Resource) Action() string { return r.call.action() }

// MIME returns the type of the content: Markdown for what is mostly text, else JSON.
func (r *Resource) MIME() string {
	if r.call == "" || r.Name == "file" || r.Name == "wiki_page" {
		return "text/markdown"
	}
	return "application/json"
}

// Content is what a resource holds: text or, for an image file, bytes.
type Content struct {
	MIME, Text string
	Blob       []byte
}

// Read returns the content at a URI.
func Read(ctx context.Context, s *engine.Session, uri string) (Content, error) {
	r, vars := resolve(uri)
	if r == nil {
		return Content{}, ErrNotFound
	}
	if r.call == "" {
		text, err := guides.ReadFile(r.path + ".md")
		return Content{MIME: r.MIME(), Text: string(text)}, err
	}
	result, err := s.Run(ctx, r.request(vars))
	switch {
	case gitlab.StatusOf(err) == http.StatusNotFound:
		return Content{}, fmt.Errorf("%w: %w", ErrNotFound, err)
	case err != nil:
		return Content{}, err
	case result.Image != nil:
		return Content{MIME: result.Image.MIME, Blob: result.Image.Data}, nil
	case r.MIME() == "text/markdown":
		return Content{MIME: r.MIME(), Text: result.Markdown}, nil
	}
	return Content{MIME: r.MIME(), Text: result.Structured}, nil
}

func (r *Resource) request(vars variables) engine.Request {
	c := r.call
	for name := range vars {
		c += call(" " + parameterFor(name) + "=$" + name)
	}
	return c.request(vars)
}

func parameterFor(variable string) string {
	switch variable {
	case "path":
		return "file_path"
	case "branch":
		return "branch_name"
	case "deploy_key_id":
		return "key_id"
	}
	return variable
}

// resolve finds a URI's resource. People leave the slashes of a project's or group's
// path unescaped, so it takes the shortest such path after which the rest fits.
func resolve(uri string) (*Resource, variables) {
	path, ok := strings.CutPrefix(uri, Scheme)
	if !ok || len(path) > 4096 {
		return nil, nil
	}
	segments := strings.Split(strings.TrimSuffix(path, "/"), "/")
	for {
		for i := range Resources {
			if vars, ok := Resources[i].match(segments); ok {
				return &Resources[i], vars
			}
		}
		if len(segments) < 3 || segments[0] != "project" && segments[0] != "group" {
			return nil, nil
		}
		segments = slices.Replace(segments, 1, 3, segments[1]+"/"+segments[2])
	}
}

func (r *Resource) match(segments []string) (variables, bool) {
	vars := variables{}
	for part := range strings.SplitSeq(r.path, "/") {
		if len(segments) == 0 {
			return nil, false
		}
		name, taken := strings.Trim(part, "{+}"), 1
		if slices.Contains([]string{"{+path}", "{slug}", "{branch}", "{tag_name}", "{label_id}"}, part) {
			taken = len(segments) // these come last and may hold slashes
		}
		value, err := url.PathUnescape(strings.Join(segments[:taken], "/"))
		if err != nil || value == "" || name == part && value != part {
			return nil, false
		}
		if name != part {
			vars[name] = value
		}
		segments = segments[taken:]
	}
	return vars, len(segments) == 0
}
