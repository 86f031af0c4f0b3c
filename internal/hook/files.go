package hook

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// fileContent turns GitLab's base64 into text when nothing is lost by that.
func fileContent(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	first, last, err := lineRange(c.Args)
	if err != nil {
		return nil, err
	}
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	file := jsonobj.Of(reply.JSON)
	if file.String("encoding") != "base64" {
		return reply, nil
	}
	data, err := base64.StdEncoding.DecodeString(file.String("content"))
	if err != nil {
		return nil, fmt.Errorf("GitLab sent the file as broken base64: %w", err)
	}
	delete(file, "content")
	delete(file, "encoding")
	content := c.ContentOf(data)
	if content.Text == nil {
		c.Notice("The content is not UTF-8 text. repository.file_raw downloads its exact bytes.")
		if content.Base64 != "" {
			file.Set("content_base64", content.Base64)
		}
		shown := engine.ReplyOf(file.With("type", content.Type).JSON())
		shown.Image = content.Image
		return shown, nil
	}
	text := *content.Text
	part, total := cutLines(text, first, last)
	if first > max(total, 1) {
		return nil, fmt.Errorf("start_line is %d, but the file has %d lines", first, total)
	}
	if text == "" {
		c.Notice("The file is empty.")
	}
	if len(part) < len(text) {
		file.Set("start_line", first)
		file.Set("end_line", min(last, total))
		c.Notice("This is only a part of the file: do not write it back as the whole.")
	}
	file.Set("total_lines", total)
	file.Set("content", part)
	return engine.ReplyOf(file.JSON()), nil
}

// lastLine stands for the end of a file, and still fits the integers of Git's server.
const lastLine = 1 << 30

// lineRange takes 0 for "not given", as clients that fill in every field send it.
func lineRange(args jsonobj.Object) (first, last int, err error) {
	first, last = cmp.Or(args.Int("start_line"), 1), cmp.Or(args.Int("end_line"), lastLine)
	if first < 1 || last < first {
		return 0, 0, errors.New("lines count from 1, and end_line may not be before start_line")
	}
	return first, last, nil
}

// cutLines returns the lines first to last with their own line ends, and counts all lines.
func cutLines(text string, first, last int) (part string, total int) {
	start, end := 0, 0
	for line := range strings.Lines(text) {
		if total++; total < first {
			start += len(line)
		}
		if total <= last {
			end += len(line)
		}
	}
	return text[start:end], total
}

// fileHeaders reads the answer to a HEAD request, which has no body.
func fileHeaders(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	file := map[string]any{}
	for _, name := range []string{"file_name", "file_path", "ref", "blob_id", "commit_id", "last_commit_id", "content_sha256"} {
		file[name] = reply.Header.Get("X-Gitlab-" + strings.ReplaceAll(name, "_", "-"))
	}
	if size, err := strconv.ParseInt(reply.Header.Get("X-Gitlab-Size"), 10, 64); err == nil {
		file["size"] = size
	}
	file["execute_filemode"] = reply.Header.Get("X-Gitlab-Execute-Filemode") == "true"
	return engine.ReplyOf(file), nil
}

// blame numbers GitLab's ranges and joins their lines into text.
func blame(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	first, last, err := lineRange(c.Args)
	if err != nil {
		return nil, err
	}
	if first > 1 || last < lastLine {
		c.Args.Set("range", map[string]int{"start": first, "end": last})
	}
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	ranges, line := []map[string]any{}, max(1, int(c.Args.Get("range").Get("start").Int()))
	for _, r := range reply.JSON.Array() {
		commit, lines := r.Get("commit"), jsonobj.Of(r).Strings("lines")
		title, _, _ := strings.Cut(commit.Get("message").String(), "\n")
		ranges = append(ranges, map[string]any{
			"start_line": line,
			"end_line":   line + len(lines) - 1,
			"lines":      strings.Join(lines, "\n"),
			"title":      title,
			"commit": commit.Get("id").
				String(),
			"author": commit.Get("author_name").String(),
			"date":   commit.Get("authored_date").String(),
		})
		line += len(lines)
	}
	return engine.ReplyOf(ranges), nil
}

// treePaging asks for keyset paging, without which GitLab ignores page_token; with it, it ignores page.
func treePaging(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Has("pagination") && (c.Args.Has("page_token") || c.Args.Int("page") <= 1) {
		c.Args.Set("pagination", "keyset")
	}
	return c.Send(ctx)
}

func checkBase64(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if err := validContent(c.Args); err != nil {
		return nil, err
	}
	return c.Send(ctx)
}

// validContent refuses broken base64, of which GitLab would commit whatever it can decode.
func validContent(file jsonobj.Object) error {
	if file.String("encoding") != "base64" {
		return nil
	}
	if _, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(file.String("content"), "=\r\n")); err != nil {
		return fmt.Errorf("encoding is base64, but content is not: %w", err)
	}
	return nil
}

// commitActions keeps a commit from emptying a file by accident: GitLab takes
// an empty content on a move, or a missing one on an update, as the new content.
func commitActions(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	var actions []json.RawMessage
	for i, item := range c.Args.Get("actions").Array() {
		action := jsonobj.Of(item)
		err := validContent(action)
		switch kind := action.String("action"); {
		case kind == "update" && !action.Has("content"):
			err = errors.New("an update needs the file's whole new content")
		case kind == "move" && !action.Has("previous_path"):
			err = errors.New("a move needs previous_path")
		case kind != "create" && kind != "update" && action.String("content") == "":
			delete(action, "content")
		}
		if err != nil {
			return nil, fmt.Errorf("actions[%d] (%s): %w", i, action.String("file_path"), err)
		}
		actions = append(actions, action.JSON())
	}
	if actions != nil {
		c.Args.Set("actions", actions)
	}
	return c.Send(ctx)
}
