package hook

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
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
	file := c.Args.Pick("file_path", "start_line", "end_line")
	return c.Do(ctx, "repository.file_get", file.With("project_id", modules[i].Project).With("ref", modules[i].Commit))
}

// submodules joins .gitmodules with the commits that the tree pins.
func submodules(ctx context.Context, c *engine.Call) ([]submodule, error) {
	project, err := c.Do(ctx, "project.get", c.Args.Pick("project_id"))
	if err != nil {
		return nil, err
	}
	at := c.Args.Pick("project_id", "ref")
	file, err := c.Do(ctx, "repository.file_get", at.With("file_path", ".gitmodules"))
	if gitlab.StatusOf(err) == http.StatusNotFound && strings.Contains(err.Error(), "File Not Found") {
		return []submodule{}, nil
	} else if err != nil {
		return nil, err
	}
	modules := parseGitmodules(file.JSON.Get("content").String())
	pinned, listed := map[string]string{}, map[string]bool{}
	for i := range modules {
		m := &modules[i]
		if folder, _ := path.Split(m.Path); !listed[folder] {
			listed[folder] = true
			if err := pinnedCommits(ctx, c, at.With("path", strings.TrimSuffix(folder, "/")), pinned); err != nil {
				return nil, err
			}
		}
		m.Commit = pinned[m.Path]
		if strings.HasPrefix(m.URL, "./") || strings.HasPrefix(m.URL, "../") {
			m.Project = strings.TrimSuffix(path.Join(project.JSON.Get("path_with_namespace").String(), m.URL), ".git")
		} else if onInstance, err := bind.RemoteProject(c.Instance().URL(), c.Canonical(ctx, m.URL)); err == nil {
			m.Project = onInstance
		}
	}
	return modules, nil
}

func pinnedCommits(ctx context.Context, c *engine.Call, folder jsonobj.Object, pinned map[string]string) error {
	for entry, err := range c.Items(ctx, "repository.tree", folder) {
		// .gitmodules may still name a folder that is gone.
		if gitlab.StatusOf(err) == http.StatusNotFound {
			break
		} else if err != nil {
			return err
		}
		if entry.Get("type").Str == "commit" {
			pinned[entry.Get("path").String()] = entry.Get("id").String()
		}
	}
	return nil
}

func parseGitmodules(text string) []submodule {
	modules, inside := []submodule{}, false
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			section, name, _ := strings.Cut(line[1:], `"`)
			if inside = strings.EqualFold(strings.TrimSpace(section), "submodule"); inside {
				name, _, _ = strings.Cut(name, `"]`)
				modules = append(modules, submodule{Name: name})
			}
		} else if key, value, ok := strings.Cut(line, "="); ok && inside {
			switch m := &modules[len(modules)-1]; strings.ToLower(strings.TrimSpace(key)) {
			case "path":
				m.Path = path.Clean(configValue(value))
			case "url":
				m.URL = configValue(value)
			}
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
