package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

func publishAndLink(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	download, err := bind.Request(catalog.Get("package.download"), c.Args)
	if err != nil {
		return nil, err
	}
	// This route takes dots as they are, and people see the link.
	address := c.Instance().URL().String() + strings.ReplaceAll(download.Path, "%2E", ".")
	upload, err := c.Send(ctx)
	if err != nil && !errors.Is(err, engine.ErrPreview) {
		return nil, err
	}
	link, err := c.Do(ctx, "release.link_create", c.Args.Pick("project_id", "tag_name").With("url", address).
		With("name", cmp.Or(c.Args.String("link_name"), path.Base(c.Args.String("file_name")))).
		With("link_type", cmp.Or(c.Args.String("link_type"), "package")))
	if upload == nil {
		return nil, err
	}
	result := jsonobj.Object{}
	for name, value := range upload.JSON.ForEach {
		result[name.Str] = value.Raw
	}
	if result.Set("url", address); err != nil {
		c.Notice(
			"The file is uploaded, but not linked: %v Do not upload it again; give its url to release.link_create.",
			err,
		)
	} else {
		result.Set("release_link_id", link.JSON.Get("id").Int())
	}
	return engine.ReplyOf(result.JSON()), nil
}

// publishDirectory uploads one file at a time, because the first creates the package for the rest.
func publishDirectory(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	dir := c.Args.String("directory_path")
	names, err := filesToPublish(c, dir, cmp.Or(c.Args.String("include_pattern"), "*"))
	if err != nil {
		return nil, err
	}
	var uploaded []map[string]any
	for i, name := range names {
		args := c.Args.Pick("project_id", "package_name", "package_version", "status").
			With("file_name", name).
			With("file", filepath.Join(dir, name))
		switch reply, err := c.Do(ctx, "package.publish", args); {
		case errors.Is(err, engine.ErrPreview):
		case err != nil && uploaded == nil:
			return nil, err
		case err != nil:
			c.Notice(
				"Stopped at %s: %v Left to upload with package.publish: %s",
				name,
				err,
				strings.Join(names[i:], ", "),
			)
			return engine.ReplyOf(uploaded), nil
		default:
			uploaded = append(
				uploaded,
				map[string]any{
					"id":        reply.JSON.Get("id").Int(),
					"file_name": name,
					"size":      reply.JSON.Get("size").Int(),
				},
			)
		}
	}
	if uploaded == nil {
		return nil, engine.ErrPreview
	}
	return engine.ReplyOf(uploaded), nil
}

// filesToPublish leaves hidden files such as .env alone, unless the pattern asks for them as a shell's would.
func filesToPublish(c *engine.Call, dir, pattern string) ([]string, error) {
	if _, err := path.Match(pattern, ""); err != nil {
		return nil, fmt.Errorf("include_pattern %s is not a valid glob", spelling.Quote(pattern))
	}
	names, err := c.LocalFiles().List(dir)
	if err != nil {
		return nil, err
	}
	isHidden := func(name string) bool { return strings.Contains("/"+name, "/.") }
	names = slices.DeleteFunc(names, func(name string) bool {
		byName, _ := path.Match(pattern, path.Base(name))
		byPath, _ := path.Match(pattern, name)
		if (byName || byPath) && isHidden(name) && !isHidden(pattern) {
			c.Notice("Hidden files were left out; an include_pattern that starts with a dot takes them.")
			return true
		}
		return !byName && !byPath
	})
	if len(names) == 0 {
		return nil, fmt.Errorf("no file in %s matches %s", dir, spelling.Quote(pattern))
	}
	return names, nil
}
