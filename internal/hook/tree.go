package hook

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

const (
	treePageSize = 100
	maxGlobBytes = 500
	globSigns    = `*?[{\`
)

// tokenPaging lets page_token have its effect on branches and tags: lib/gitlab/pagination/gitaly_keyset_pager.rb.
func tokenPaging(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if c.Args.Has("page_token") {
		c.Args.Set("pagination", "keyset")
	}
	return c.Send(ctx)
}

// treePaging asks for keyset paging, without which GitLab ignores page_token; with it, it ignores page.
func treePaging(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Has("pagination") && (c.Args.Has("page_token") || c.Args.Int("page") <= 1) {
		c.Args.Set("pagination", "keyset")
	}
	reply, err := c.Send(ctx)
	// Git has no empty folder. Before 17.7 GitLab lists one for a path that it lacks (doc/api/repositories.md).
	if err == nil && isEmptyList(c, reply) && c.Args.Has("path") {
		notFound := &gitlab.Error{Status: http.StatusNotFound, Message: "404 Tree Not Found"}
		return nil, fmt.Errorf("%s: there is no folder %s in this ref; repository.file_get reads a file: %w",
			c.Action.ID, spelling.Quote(c.Args.String("path")), notFound)
	}
	return reply, err
}

// treeGlob lists the entries at any depth whose paths match a pattern.
func treeGlob(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Has("glob") {
		return c.Send(ctx)
	}
	glob := strings.TrimLeft(strings.TrimPrefix(c.Args.String("glob"), "./"), "/")
	pattern, err := compileGlob(glob)
	if err != nil {
		return nil, err
	}
	if c.Args.Int("per_page") == treePageSize && c.Args.Int("page") <= 1 {
		delete(c.Args, "per_page") // the row's default
	}
	return pageOf(c, "entries", func() ([]gjson.Result, error) { return matchingEntries(ctx, c, glob, pattern) })
}

func matchingEntries(ctx context.Context, c *engine.Call, glob string, pattern *regexp.Regexp) ([]gjson.Result, error) {
	// pagination=none gives the whole tree in one answer (lib/api/repositories.rb).
	args := c.Args.Pick("project_id", "ref", "path").With("recursive", true).With("pagination", "none")
	root := strings.TrimSuffix(c.Args.String("path"), "/") + "/"
	fixed, _ := path.Split(glob[:strings.IndexAny(glob+"*", globSigns)])
	narrowed := fixed != "" && !args.Has("path")
	if narrowed {
		args.Set("path", strings.TrimSuffix(fixed, "/"))
	}
	var entries []gjson.Result
	for entry, err := range c.Items(ctx, c.Action.ID, args) {
		switch {
		case gitlab.IsTooLarge(err):
			return nil, errors.New("the repository has too many files to match at once; narrow it with path")
		case err != nil && narrowed && gitlab.StatusOf(err) == http.StatusNotFound:
			return nil, fmt.Errorf("the glob starts in the folder %s: %w", fixed, err)
		case err != nil:
			return nil, err
		}
		name := entry.Get("path").Str
		if pattern.MatchString(name) || pattern.MatchString(strings.TrimPrefix(name, root)) {
			entries = append(entries, jsonobj.Clone(entry))
		}
	}
	return entries, nil
}

// compileGlob reads *, **, ?, [a-z] and {a,b}. As in .gitignore, a pattern without a slash matches at any depth.
func compileGlob(glob string) (*regexp.Regexp, error) {
	if len(glob) > maxGlobBytes {
		return nil, fmt.Errorf("glob takes at most %d bytes", maxGlobBytes)
	}
	glob = strings.TrimSuffix(glob, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	wildcards := map[string]string{"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
	var expression strings.Builder
	depth := 0
	for _, token := range regexp.MustCompile(`(?s)\*\*/|\*\*|\[[^]]+]|\\.|.`).FindAllString(glob, -1) {
		switch {
		case wildcards[token] != "":
			expression.WriteString(wildcards[token])
		case token == "{":
			depth++
			expression.WriteString("(?:")
		case token == "}" && depth > 0:
			depth--
			expression.WriteString(")")
		case token == "," && depth > 0:
			expression.WriteString("|")
		case len(token) > 1 && token[0] == '[':
			expression.WriteString(strings.Replace(token, "[!", "[^", 1))
		default:
			expression.WriteString(regexp.QuoteMeta(strings.TrimPrefix(token, `\`)))
		}
	}
	pattern, err := regexp.Compile("(?s)^" + expression.String() + "$")
	if err != nil {
		return nil, errors.New(
			"glob is not a pattern such as *.go, src/**/test_*.py or *.{yml,yaml}; close each { and [",
		)
	}
	return pattern, nil
}
