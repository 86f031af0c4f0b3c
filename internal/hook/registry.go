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

	"github.com/tidwall/gjson"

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
	args := c.Args.Pick("project_id", "tag_name")
	args.Set("url", address)
	args.Set("name", cmp.Or(c.Args.String("link_name"), path.Base(c.Args.String("file_name"))))
	args.Set("link_type", cmp.Or(c.Args.String("link_type"), "package"))
	link, err := c.Get(ctx, "release.link_create", args)
	if upload == nil { // safe mode
		return nil, err
	}
	result := jsonobj.Of(upload.JSON).With("url", address)
	if err != nil {
		c.Warn("The file is uploaded, but not linked: %v Do not upload it again; give its url to release.link_create.",
			err)
	} else {
		result.Set("release_link_id", link.Get("id").Int())
	}
	upload.JSON = result.Parsed()
	return upload, nil
}

// A publishedFile is what came of one file of a folder.
type publishedFile struct {
	FileName string        `json:"file_name"`
	Outcome  engine.Status `json:"outcome"`
	ID       int64         `json:"id,omitempty"`
	Size     *int64        `json:"size,omitempty"`
	Error    string        `json:"error,omitempty"`
}

// publishDirectory relies on Each to send the first file alone, which creates the package for the rest.
func publishDirectory(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	dir := c.Args.String("directory_path")
	names, err := filesToPublish(c, dir, cmp.Or(c.Args.String("include_pattern"), "*"))
	if err != nil {
		return nil, err
	}
	outcomes := engine.Each(ctx, c, names, func(ctx context.Context, name string) (gjson.Result, error) {
		args := c.Args.Pick("project_id", "package_name", "package_version", "status")
		args.Set("file_name", name)
		args.Set("file", filepath.Join(dir, name))
		return c.Get(ctx, "package.publish", args)
	})
	var files []publishedFile
	var left []string
	for _, outcome := range outcomes {
		file := publishedFile{FileName: outcome.Target, Outcome: outcome.Status}
		if outcome.Status == engine.Done {
			file.ID = outcome.Value.Get("id").Int()
			file.Size = new(outcome.Value.Get("size").Int())
		} else {
			file.Error = outcome.Err.Error()
			left = append(left, outcome.Target)
		}
		files = append(files, file)
	}
	if len(left) == len(names) {
		return nil, outcomes[0].Err
	}
	if left != nil {
		c.Warn("Not every file was uploaded. Left to upload with package.publish: %s", strings.Join(left, ", "))
	}
	return engine.ReplyOf(files), nil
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
