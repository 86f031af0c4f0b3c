package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/lines"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

const (
	maxSearchedProjects = 500
	maxHitsOfProject    = 100  // among many projects
	maxCountedHits      = 2000 // where only files are listed
	maxNamedProjects    = 10   // in a warning
	// Basic search stops this many hits past the page's start: limit_up_to_page in
	// lib/gitlab/project_search_results.rb.
	searchCutoff = 100
)

// pastCutoff takes back a total that is only where GitLab stopped looking, and goes on past it.
func pastCutoff(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil || !c.Args.Has("project_id") || reply.Paging == nil || reply.Paging.Total == nil {
		return reply, err
	}
	paging := reply.Paging
	page := max(paging.Page, 1)
	isBasic := cmp.Or(reply.Header.Get("X-Search-Type"), "basic") == "basic"
	if isBasic && *paging.Total >= (page-1)*paging.PerPage+searchCutoff {
		paging.Total = nil
		paging.TotalPages = nil
		paging.Guessed = paging.Next == nil
		paging.Next = jsonobj.Object{}.With("page", page+1)
	}
	return reply, nil
}

// needsAdvancedSearch recognizes the refusals of lib/api/search.rb and ee/lib/ee/api/search.rb.
func needsAdvancedSearch(err error) bool {
	refusal, refused := errors.AsType[*gitlab.Error](err)
	return refused && refusal.Status == http.StatusBadRequest &&
		strings.Contains(strings.ToLower(refusal.Message), "scope")
}

// searchProjects searches a group's projects one by one where GitLab cannot search the group.
func searchProjects(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	switch {
	case !needsAdvancedSearch(err) || c.Args.Has("project_id"):
		return reply, err
	case !c.Args.Has("group_id"):
		return nil, fmt.Errorf("%s: this GitLab has no advanced search, so it cannot search everywhere at once. "+
			"Give project_id, or group_id to have each of a group's projects searched", c.Action.ID)
	}
	limit := maxHitsOfProject
	if c.IsStep() || c.Args.Has("per_page") && c.Args.Int("per_page") >= maxHitsOfProject {
		limit = maxCountedHits // every page is being read
	}
	return pageOf(c, "hits", func() ([]gjson.Result, error) { return searchEachProject(ctx, c, limit) })
}

func searchEachProject(ctx context.Context, c *engine.Call, limit int) ([]gjson.Result, error) {
	args := c.Args.Pick("group_id").With("simple", true).With("with_shared", false).With("include_subgroups", true)
	if !c.Args.Bool("include_archived") {
		args.Set("archived", false)
	}
	projects, more, err := collect(c.Items(ctx, "group.projects", args), maxSearchedProjects)
	if err != nil {
		return nil, err
	}
	if more {
		return nil, fmt.Errorf("this GitLab has no advanced search, and the group has more than %d projects "+
			"to search one by one; give a subgroup", maxSearchedProjects)
	}
	pathOf := func(project gjson.Result) string { return project.Get("path_with_namespace").Str }
	slices.SortFunc(projects, func(a, b gjson.Result) int { return strings.Compare(pathOf(a), pathOf(b)) })

	resumeAt := c.Args.String("resume_at_project")
	projects = slices.DeleteFunc(projects, func(project gjson.Result) bool { return pathOf(project) < resumeAt })

	search := c.Args.Without("group_id", "page", "per_page", "include_archived", "files_only", "resume_at_project")
	outcomes := engine.Each(ctx, c, projects, func(ctx context.Context, project gjson.Result) ([]gjson.Result, error) {
		args := search.With("project_id", project.Get("id").Int())
		hits, more, err := collect(c.Items(ctx, c.Action.ID, args), limit)
		if more {
			c.Warn("Only the first %d hits of %s are listed; search it by project_id.", limit, pathOf(project))
		}
		return hits, err
	})
	var hits []gjson.Result
	var unsearched, heldBack []string
	var cause error
	for _, outcome := range outcomes {
		if outcome.Err != nil {
			unsearched = append(unsearched, pathOf(outcome.Target))
			cause = cmp.Or(cause, outcome.Err)
		}
		if outcome.Status == engine.NotTried {
			heldBack = append(heldBack, pathOf(outcome.Target))
		}
		for _, hit := range outcome.Value {
			hits = append(hits, changed(hit, jsonobj.Object{}.With("project", pathOf(outcome.Target))))
		}
	}
	if cause != nil && len(unsearched) == len(projects) {
		return nil, cause
	}
	named := strings.Join(unsearched[:min(len(unsearched), maxNamedProjects)], ", ")
	if len(unsearched) > maxNamedProjects {
		named += " and more"
	}
	c.Gap(fmt.Sprintf("%d of the %d projects (%s)", len(unsearched), len(projects), named), cause)
	if heldBack != nil {
		c.Warn("To go on, wait a minute and repeat the call with resume_at_project=%s.", heldBack[0])
	}
	c.Notice("This GitLab has no advanced search, so %d projects were searched one by one.",
		len(projects)-len(unsearched))
	return hits, nil
}

// filesOnly lists each file that has a hit once, with the number of its matching lines.
func filesOnly(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	if !c.Args.Bool("files_only") {
		return c.Send(ctx)
	}
	reply, err := pageOf(c, "files", func() ([]gjson.Result, error) { return filesWithHits(ctx, c) })
	if err != nil {
		return nil, err
	}
	reply.View = catalog.MatchingFileView
	return reply, nil
}

type matchingFile struct {
	Project   string `json:"project,omitempty"`
	ProjectID int64  `json:"project_id,omitempty"`
	Path      string `json:"path"`
	Matches   int    `json:"matches"`
}

func filesWithHits(ctx context.Context, c *engine.Call) ([]gjson.Result, error) {
	search := c.Args.Without("files_only", "page", "per_page")
	hits, more, err := collect(c.Items(ctx, c.Action.ID, search), maxCountedHits)
	if len(hits) == 0 {
		return nil, err
	}
	c.Gap("all hits", err)
	if more {
		c.Warn("Only the files of the first %d hits are listed; narrow the query with path: or extension:.",
			maxCountedHits)
	}
	find := finderOf(c)
	masker := c.Masker()
	var files []matchingFile
	matchingLines := map[matchingFile]map[int]bool{} // hits overlap
	for _, hit := range hits {
		file := matchingFile{Project: hit.Get("project").Str, Path: hit.Get("path").Str}
		if c.IsStep() || !c.Args.Has("project_id") {
			file.ProjectID = hit.Get("project_id").Int()
		}
		if matchingLines[file] == nil {
			matchingLines[file] = map[int]bool{}
			files = append(files, file)
		}
		for _, line := range linesOfHit(hit, find, masker) {
			if line.Matches {
				matchingLines[file][line.Number] = true
			}
		}
	}
	var rows []gjson.Result
	for _, file := range files {
		file.Matches = len(matchingLines[file])
		rows = append(rows, gjson.Parse(jsonobj.Encode(file)))
	}
	return rows, nil
}

// markMatches numbers the lines of each hit, and marks those that match.
func markMatches(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	reply, err := c.Send(ctx)
	if err != nil || c.IsStep() || !reply.JSON.IsArray() {
		return reply, err
	}
	find := finderOf(c)
	masker := c.Masker()
	var hits []gjson.Result
	for _, hit := range reply.JSON.ForEach {
		text := linesOfHit(hit, find, masker)
		marks := jsonobj.Object{}.With("data", lines.Numbered(text, true))
		first := slices.IndexFunc(text, func(line lines.Line) bool { return line.Matches })
		if first >= 0 {
			marks.Set("line", text[first].Number)
		}
		hits = append(hits, changed(hit, marks))
	}
	reply.JSON = jsonobj.List(hits)
	return reply, nil
}

// A finder returns where a line matches, or -1.
type finder func(line []byte) int

// finderOf returns how to tell the matching lines, which GitLab does not: by the query's whole text or,
// since advanced search matches words, by any of them.
func finderOf(c *engine.Call) []finder {
	filters := regexp.MustCompile(`(^|\s)-?(filename|path|extension|blob|file|lang|case|sym):("[^"]*"|\S+)`)
	text := strings.TrimSpace(filters.ReplaceAllString(c.Args.String("query"), ""))
	finders := []finder{lines.AnyOf(text).Index, lines.AnyOf(strings.Trim(text, `"`)).Index}
	pattern, err := regexp.Compile("(?i)" + text)
	if err == nil && c.Args.Bool("regex") {
		finders = append(finders, func(line []byte) int { return append(pattern.FindIndex(line), -1)[0] })
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(` "|+*()`, r) })
	return append(finders, lines.AnyOf(words...).Index)
}

// linesOfHit marks a hit's lines by the first finder that matches any. A hit on a file's name has none.
func linesOfHit(hit gjson.Result, finders []finder, masker secret.Masker) (marked []lines.Line) {
	for _, find := range finders {
		marked = nil
		found := false
		number := max(int(hit.Get("startline").Int()), 1)
		for text := range strings.Lines(hit.Get("data").Str) {
			data := masker.Bytes([]byte(strings.TrimRight(text, "\r\n")))
			line := lines.NewLine(number+len(marked), data, find(data), lines.SearchWidth)
			found = found || line.Matches
			marked = append(marked, line)
		}
		if found {
			break
		}
	}
	return marked
}
