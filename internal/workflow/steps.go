package workflow

import (
	"errors"
	"net/http"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

// refused reports whether a write failed, rather than being held back by safe mode.
func refused(err error) bool { return err != nil && !errors.Is(err, engine.ErrPreview) }

// isDenied reports whether GitLab will not show something to this token, however often it is asked.
func isDenied(err error) bool {
	status := gitlab.StatusOf(err)
	return status == http.StatusForbidden || status == http.StatusNotFound
}

func mergeRequestOf(c *engine.Call) jsonobj.Object {
	return c.Args.Pick("project_id", "merge_request_iid")
}

// cost is about how many bytes a text takes in either form of a result.
func cost(text string) int {
	size := len(text)
	for _, escaped := range []string{"\n", "\r", "\t", `"`, `\`} {
		size += strings.Count(text, escaped)
	}
	return size + strings.Count(text, "\n")
}

// beginning cuts a text to about limit bytes, at the end of a line if there is one.
func beginning(text string, limit int) string {
	if cost(text) <= limit {
		return text
	}
	text = secret.Beginning(text, max(0, limit)*len(text)/cost(text))
	end := strings.LastIndexByte(text, '\n')
	if end > len(text)/2 {
		text = text[:end+1]
	}
	return text + "[cut]"
}

// excerpt is beginning for what may hold a secret, which must be masked while it is whole.
func excerpt(text string, limit int) string { return beginning(secret.MaskText(text), limit) }
