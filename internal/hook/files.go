package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/lines"
	"github.com/gitlab-mcp/gitlab-mcp/internal/repofile"
)

const (
	// A file up to maxWholeFile, or lines up to maxExcerpt, are kept whole for resume to go through.
	maxWholeFile = 3 << 20
	maxExcerpt   = 256 << 10
	// A file up to this size is read to its end for total_lines, which costs less than a new connection would.
	maxCountedFile = 1 << 20

	defaultContextLines = 2
	shownBlocks         = 3 // so that the search for a function shows it whole, and that for a common word stays short
	maxContextLines     = 200
	maxFolderEntries    = 1000
)

// A lineRange takes 0 for "not given", as clients that fill in every field send it.
type lineRange struct {
	Start int `json:"start_line"`
	End   int `json:"end_line"`
}

func (r lineRange) check() error {
	if r.Start < 0 || r.End != 0 && r.End < max(r.Start, 1) {
		return errors.New("lines count from 1, and end_line may not be before start_line")
	}
	return nil
}

// A lineChoice is the part of a file that a caller wants.
type lineChoice struct {
	lineRange
	Search  string `json:"search"`
	Context *int   `json:"context"`
	Tail    int    `json:"tail"`
}

// lineQueryOf returns which lines the call asks for, or nil for the whole file.
func lineQueryOf(c *engine.Call) (*lines.Query, error) {
	var choice lineChoice
	if err := c.Decode(&choice); err != nil {
		return nil, err
	}
	if err := choice.check(); err != nil {
		return nil, err
	}
	query := &lines.Query{From: choice.Start, To: choice.End, Tail: choice.Tail, Context: defaultContextLines}
	if choice.Context != nil {
		query.Context = *choice.Context
	} else {
		query.Blocks = shownBlocks
	}
	ranged := choice.lineRange != lineRange{}
	switch {
	case query.Context < 0 || query.Context > maxContextLines:
		return nil, fmt.Errorf("context is from 0 to %d lines", maxContextLines)
	case choice.Tail < 0:
		return nil, errors.New("tail is a number of lines, from 1")
	case choice.Tail > 0 && (ranged || choice.Search != ""):
		return nil, errors.New("tail does not go with start_line, end_line or search")
	case strings.Contains(choice.Search, "\n"):
		return nil, errors.New("search matches within one line; give a part of the text that has no line break")
	case choice.Search != "":
		var err error
		query.Search, err = lines.NewMatcher(choice.Search)
		return query, err
	case !ranged && choice.Tail == 0:
		return nil, nil
	}
	return query, nil
}

// A shownFile is a file's facts with all of its content, or with some lines.
type shownFile struct {
	repofile.Info
	Type          string  `json:"type,omitempty"`
	ConvertedFrom string  `json:"converted_from,omitempty"`
	TotalLines    *int    `json:"total_lines,omitempty"`
	StartLine     int     `json:"start_line,omitempty"`
	EndLine       int     `json:"end_line,omitempty"`
	Matches       *int    `json:"matches,omitempty"`
	Content       *string `json:"content,omitempty"`
	Base64        string  `json:"content_base64,omitempty"`
}

// fileReply leaves it to the view which of GitLab's facts are shown; fields can choose the others.
func fileReply(file any) *engine.Reply {
	facts := jsonobj.From(file)
	if facts.Int("size") < 0 {
		delete(facts, "size")
	}
	return engine.ReplyOf(facts.JSON())
}

// fileContent shows a file or a blob: whole from the row's own route, and in part from a stream.
func fileContent(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	at := repofile.Place{
		Project: c.Args.String("project_id"),
		Path:    c.Args.String("file_path"),
		Ref:     c.Args.String("ref"),
		Blob:    c.Args.String("sha"),
	}
	return showPath(ctx, c, at, func() (*repofile.File, error) {
		reply, err := c.Send(ctx)
		return repofile.FromReply(ctx, c, at, reply, err)
	})
}

// showPath shows the lines that the call asks for, the whole file, or the folder that is at the path.
func showPath(
	ctx context.Context, c *engine.Call, at repofile.Place, openWhole func() (*repofile.File, error),
) (*engine.Reply, error) {
	query, err := lineQueryOf(c)
	if err != nil {
		return nil, err
	}
	var file *repofile.File
	if query == nil {
		file, err = openWhole()
	} else {
		file, err = repofile.Stream(ctx, c, at)
	}
	if at.Blob == "" && gitlab.StatusOf(err) == http.StatusNotFound {
		return showFolder(ctx, c, at, err)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()

	text, convertedFrom, err := file.Text()
	if err != nil {
		return nil, fmt.Errorf("the download broke off: %w", err)
	}
	limit := int64(max(c.Budget(), maxWholeFile))
	fits := file.Size >= 0 && file.Size <= limit
	switch {
	case fits && (text == nil || query == nil):
		return showWhole(ctx, c, file, limit)
	case text == nil:
		return showLargeBinary(c, file), nil
	case query == nil:
		query = &lines.Query{}
	}
	return showLines(c, shownFile{Info: file.Info, ConvertedFrom: convertedFrom}, text, *query)
}

const notText = "The content is not UTF-8 text. repository.file_raw downloads its exact bytes."

func showWhole(ctx context.Context, c *engine.Call, file *repofile.File, limit int64) (*engine.Reply, error) {
	data, err := file.Bytes(ctx, limit)
	if err != nil {
		return nil, err
	}
	content := c.ContentOf(data)
	shown := shownFile{
		Info:          file.Info,
		Type:          content.Type,
		ConvertedFrom: content.ConvertedFrom,
		Content:       content.Text,
		Base64:        content.Base64,
	}
	switch {
	case content.Text == nil:
		c.Notice(notText)
	case *content.Text == "":
		c.Notice("The file is empty.")
		shown.TotalLines = new(0)
	default:
		shown.TotalLines = new(strings.Count(strings.TrimSuffix(*content.Text, "\n"), "\n") + 1)
	}
	reply := fileReply(shown)
	reply.Image = content.Image
	return reply, nil
}

func showLargeBinary(c *engine.Call, file *repofile.File) *engine.Reply {
	c.Notice(notText)
	head, _, _ := file.Head() // it has been read already
	kind, _, _ := strings.Cut(http.DetectContentType(head), ";")
	return fileReply(shownFile{Info: file.Info, Type: kind})
}

func showLines(c *engine.Call, shown shownFile, text io.Reader, query lines.Query) (*engine.Reply, error) {
	query.CountAll = shown.Size >= 0 && shown.Size <= maxCountedFile
	excerpt, err := lines.Select(c.Masker().Reader(text), query, max(c.Budget(), maxExcerpt))
	if err != nil {
		return nil, fmt.Errorf("the download broke off: %w", err)
	}
	if excerpt.Total >= 0 {
		shown.TotalLines = &excerpt.Total
		if query.From > max(excerpt.Total, 1) {
			return nil, fmt.Errorf("start_line is %d, but the file has %d lines", query.From, excerpt.Total)
		}
	}
	if excerpt.Converted {
		shown.ConvertedFrom = repofile.Windows1252
	}
	if shown.ConvertedFrom != "" {
		c.Notice("The file is not UTF-8. It is shown converted from %s.", shown.ConvertedFrom)
	}
	picked := excerpt.Lines
	if excerpt.Full && query.Tail == 0 {
		picked = lines.Fitting(picked, c.Budget()*3/4) // the rest is for the facts, and for escapes
	}
	if query.Search != nil {
		matches := slices.DeleteFunc(slices.Clone(picked), func(line lines.Line) bool { return !line.Matches })
		shown.Matches = new(len(matches))
	}
	if len(picked) == 0 {
		c.Notice("The file has no such line.")
		return fileReply(shown), nil
	}
	shown.StartLine = picked[0].Number
	shown.EndLine = picked[len(picked)-1].Number
	shown.Content = new(lines.Numbered(picked, query.Search != nil))
	explainExcerpt(c, shown, query, excerpt.Full)
	if slices.ContainsFunc(picked, func(line lines.Line) bool { return line.Clipped }) {
		c.Notice("Long lines are cut at […]. repository.file_raw with output_path saves the whole file.")
	}
	return fileReply(shown), nil
}

// explainExcerpt says how to read on. That names the commit, so that a push meanwhile cannot splice two versions.
func explainExcerpt(c *engine.Call, shown shownFile, query lines.Query, full bool) {
	pin := ""
	// A submodule's ref is its parent's, and a blob never changes.
	if shown.CommitID != "" && !c.Args.Has("submodule_path") {
		pin = " and ref=" + shown.CommitID
	}
	switch {
	case full && query.Tail > 0:
		c.Warn("Only the last lines fit. For those before, give end_line=%d%s.", shown.StartLine-1, pin)
	case full:
		c.Warn("Only lines up to %d fit. For the next, repeat the call with start_line=%d%s; search finds a text.",
			shown.EndLine, shown.EndLine+1, pin)
	case pin != "" && shown.Ref != shown.CommitID && !c.IsTarget():
		c.Notice("This is only a part of the file, with line numbers added. " +
			"To read other lines of this very version, give its commit_id as ref.")
	default:
		c.Notice("This is only a part of the file, with line numbers added.")
	}
}

// showFolder lists the path if it is a folder, and else fails as the file did.
func showFolder(ctx context.Context, c *engine.Call, at repofile.Place, noFile error) (*engine.Reply, error) {
	const id = "repository.tree"
	at.Path = strings.TrimSuffix(at.Path, "/")
	args := jsonobj.Object{}.With("project_id", at.Project).With("path", at.Path).With("ref", at.Ref)
	entries, more, err := collect(c.Items(ctx, id, args), maxFolderEntries)
	if len(entries) == 0 {
		return nil, noFile
	}
	c.Gap("all of the folder", err)
	if more {
		c.Warn("Only the first %d entries are listed; %s pages through all.", maxFolderEntries, id)
	}
	c.Notice("%s is a folder, so its entries are listed.", at.Path)
	return &engine.Reply{Status: http.StatusOK, JSON: jsonobj.List(entries), View: catalog.Get(id).View,
		NextSteps: []engine.NextStep{}}, nil
}

// fileHeaders reads the answer to a HEAD request, which has no body.
func fileHeaders(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil {
		return nil, err
	}
	info := repofile.Stat(reply)
	asksForPointer := c.Args.Has("lfs") && !c.Args.Bool("lfs")
	if c.IsStep() || asksForPointer || info.Size < repofile.MinPointerSize || info.Size > repofile.MaxPointerSize {
		return fileReply(info), nil
	}
	// The size may be that of an LFS pointer.
	at := repofile.Place{
		Project: c.Args.String("project_id"),
		Path:    c.Args.String("file_path"),
		Ref:     cmp.Or(info.CommitID, c.Args.String("ref")),
	}
	file, err := repofile.Stream(ctx, c, at)
	if err != nil {
		if gitlab.StatusOf(err) != http.StatusNotFound {
			c.Gap("whether the file is in Git LFS", err)
		}
		return fileReply(info), nil
	}
	file.Close()
	if file.LFS {
		file.Ref = info.Ref
		info = file.Info
	}
	return fileReply(info), nil
}
