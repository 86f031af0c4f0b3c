package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

const (
	maxQuery = 256
	maxHits  = 25
	// A search waits this long to learn the caller's tier and scopes, then assumes the most.
	profileTimeout = 250 * time.Millisecond
)

type findings struct {
	Query   string         `json:"query"`
	Count   int            `json:"count"`
	Results []describe.Hit `json:"results"`
	Note    string         `json:"note,omitempty"`
}

func (f *findings) markdown() string {
	var text strings.Builder
	for _, hit := range f.Results {
		text.WriteString(hit.Markdown())
	}
	return strings.TrimSpace(text.String() + "\n" + f.Note)
}

func (s *Server) find(ctx context.Context, arguments gjson.Result, form render.Form) (*render.Result, error) {
	query, limit, err := readQuery(arguments)
	if err != nil {
		return nil, err
	}
	wait, cancel := context.WithTimeout(ctx, profileTimeout)
	defer cancel()
	caller := sessionOf(ctx).Profile(wait).Caller

	found := &findings{Query: query, Results: []describe.Hit{}}
	action, preset := catalog.Lookup(query)
	looksLikeID := strings.ContainsAny(query, "._") && !strings.Contains(query, " ")
	if action != nil && looksLikeID {
		if err := s.rules.Check(action, caller); err != nil {
			return nil, err
		}
		found.Results = append(found.Results, describe.FullHitOf(action, reachOf(caller)))
		for _, setting := range preset {
			found.Note += fmt.Sprintf("%s is %s with %s=%s. ", query, action.ID, setting.Name, setting.Value)
		}
	} else {
		s.search(found, limit, caller)
	}
	found.Count = len(found.Results)

	result := &render.Result{}
	if form != render.StructuredOnly {
		result.Markdown = found.markdown()
	}
	if form != render.TextOnly {
		result.Structured = jsonobj.Encode(found)
	}
	return result, nil
}

func (s *Server) search(found *findings, limit int, caller policy.Caller) {
	allowed := s.allows(caller)
	hits, weak := describe.Search(found.Query, limit, reachOf(caller), allowed)
	found.Results = hits
	if weak {
		var domains []string
		for _, d := range catalog.Domains() {
			if slices.ContainsFunc(d.Actions(), allowed) {
				domains = append(domains, d.Name)
			}
		}
		found.Note = "Weak match. Try a verb with a noun from these domains: " + strings.Join(domains, " ")
	}
}

// readQuery returns a limit of 0 if none was given.
func readQuery(arguments gjson.Result) (query string, limit int, err error) {
	for name, value := range arguments.Map() {
		text := strings.TrimSpace(value.String())
		switch {
		case text == "":
		case name == "query":
			query = text
		case name == "limit":
			number, err := strconv.ParseFloat(text, 64)
			if err != nil || !(number >= 0) {
				return "", 0, fmt.Errorf("limit must be a number from 1 to %d", maxHits)
			}
			limit = int(min(number, maxHits))
		default:
			return "", 0, fmt.Errorf("%s takes query and limit, not %.80q", describe.FindTool, name)
		}
	}
	if query == "" {
		return "", 0, errors.New(`query is required: a few words such as "retry failed job", or an action's id`)
	}
	if utf8.RuneCountInString(query) > maxQuery {
		return "", 0, fmt.Errorf("query is longer than %d characters; a verb and a noun work best", maxQuery)
	}
	return query, limit, nil
}

func (s *Server) allows(caller policy.Caller) func(*catalog.Action) bool {
	return func(a *catalog.Action) bool { return s.rules.Check(a, caller) == nil }
}

// reachOf returns the highest tier that the caller may be on.
func reachOf(caller policy.Caller) catalog.Tier {
	if caller.TierUnknown {
		return catalog.Ultimate
	}
	return caller.Tier
}
