package hook

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/repofile"
)

type submodule struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	URL     string `json:"url"`
	Project string `json:"project"` // empty if it is on another host
	Commit  string `json:"commit_sha"`
}

func listSubmodules(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	modules, err := submodules(ctx, c)
	if err != nil {
		return nil, err
	}
	return engine.ReplyOf(modules), nil
}

func readSubmoduleFile(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	modules, err := submodules(ctx, c)
	if err != nil {
		return nil, err
	}
	wanted := path.Clean(strings.Trim(c.Args.String("submodule_path"), "/"))
	i := slices.IndexFunc(modules, func(m submodule) bool { return m.Path == wanted && m.Commit != "" })
	switch {
	case i < 0:
		return nil, fmt.Errorf("there is no submodule at %q; repository.list_submodules lists them", wanted)
	case modules[i].Project == "":
		return nil, fmt.Errorf("the submodule at %q is not on this GitLab instance", wanted)
	}
	at := repofile.Place{Project: modules[i].Project, Path: c.Args.String("file_path"), Ref: modules[i].Commit}
	return showPath(ctx, c, at, func() (*repofile.File, error) { return repofile.Whole(ctx, c, at) })
}

// submodules joins .gitmodules with the commits that the tree pins.
func submodules(ctx context.Context, c *engine.Call) ([]submodule, error) {
	readProject := engine.Start(func() (gjson.Result, error) {
		return c.Get(ctx, "project.get", c.Args.Pick("project_id"))
	})
	at := c.Args.Pick("project_id", "ref")
	file, fileErr := c.Get(ctx, "repository.file_get", at.With("file_path", ".gitmodules"))
	project, err := readProject.Wait()
	if err == nil && repofile.IsMissing(fileErr) {
		return []submodule{}, nil
	}
	if err := cmp.Or(err, fileErr); err != nil {
		return nil, err
	}
	commit := file.Get("commit_id").Str
	if commit != "" {
		at.Set("ref", commit)
	}
	modules := parseGitmodules(file.Get("content").Str)
	pinned := map[string]string{}
	listed := map[string]bool{}
	for i := range modules {
		m := &modules[i]
		folder, _ := path.Split(m.Path)
		if !listed[folder] {
			listed[folder] = true
			err := pinnedCommits(ctx, c, at.With("path", strings.TrimSuffix(folder, "/")), pinned)
			if err != nil {
				return nil, err
			}
		}
		m.Commit = pinned[m.Path]
		m.Project = submoduleProject(ctx, c, project.Get("path_with_namespace").Str, m.URL)
	}
	return modules, nil
}

// submoduleProject returns the project that a submodule's URL names, or "" if that is on another host.
func submoduleProject(ctx context.Context, c *engine.Call, parent, url string) string {
	if strings.HasPrefix(url, "./") || strings.HasPrefix(url, "../") {
		return strings.TrimSuffix(path.Join(parent, url), ".git")
	}
	project, err := bind.RemoteProject(c.Instance().URL(), c.Canonical(ctx, url))
	if err != nil {
		return ""
	}
	return project
}

func pinnedCommits(ctx context.Context, c *engine.Call, folder jsonobj.Object, pinned map[string]string) error {
	for entry, err := range c.Items(ctx, "repository.tree", folder) {
		// .gitmodules may still name a folder that is gone.
		if gitlab.StatusOf(err) == http.StatusNotFound {
			break
		}
		if err != nil {
			return err
		}
		if entry.Get("type").Str == "commit" {
			pinned[entry.Get("path").String()] = entry.Get("id").String()
		}
	}
	return nil
}

func parseGitmodules(text string) []submodule {
	modules := []submodule{}
	inSubmodule := false
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			section, name, _ := strings.Cut(line[1:], `"`)
			inSubmodule = strings.EqualFold(strings.TrimSpace(section), "submodule")
			if inSubmodule {
				name, _, _ = strings.Cut(name, `"]`)
				modules = append(modules, submodule{Name: name})
			}
			continue
		}
		key, value, isSetting := strings.Cut(line, "=")
		if !isSetting || !inSubmodule {
			continue
		}
		module := &modules[len(modules)-1]
		switch strings.ToLower(strings.TrimSpace(key)) {
		case "path":
			module.Path = path.Clean(configValue(value))
		case "url":
			module.URL = configValue(value)
		}
	}
	return modules
}

// configValue drops the quotes or the comment from a value in a git config file.
func configValue(value string) string {
	if quoted, ok := strings.CutPrefix(strings.TrimSpace(value), `"`); ok {
		value, _, _ = strings.Cut(quoted, `"`)
		return value
	}
	return strings.TrimSpace(value[:strings.IndexAny(value+"#", "#;")])
}
