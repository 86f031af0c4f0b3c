package engine

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/query"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// addFilter has the pipeline drop the items for which an expression of where does not hold. It stands in for
// a filter that the instance lacks.
func (s *step) addFilter(expression string) error {
	filter, err := query.Compile(query.Spec{Where: expression}, query.Env{Now: time.Now()})
	if err != nil {
		return fmt.Errorf("%s: %w", s.Action.ID, err)
	}
	s.filters = append(s.filters, filter)
	return nil
}

// applyFilters filters one page. GitLab's totals count what is dropped too, so they go.
func (s *step) applyFilters(reply *Reply) error {
	if s.filters == nil || !reply.JSON.IsArray() {
		return nil
	}
	items := reply.JSON.Array()
	for _, filter := range s.filters {
		masker := render.NewMasker(s.source(reply), filter.Keys())
		var kept []gjson.Result
		for _, item := range items {
			matches, err := filter.Matches(masker.Mask(item, ""))
			if err != nil {
				return fmt.Errorf("%s: %w", s.Action.ID, err)
			}
			if matches {
				kept = append(kept, item)
			}
		}
		items = kept
	}
	reply.JSON = jsonobj.List(items)
	if reply.Paging != nil {
		reply.unfiltered = new(*reply.Paging)
		reply.Paging.Total = nil
		reply.Paging.TotalPages = nil
	}
	return nil
}

// fillPage makes a filtered list go on until it has a page's worth, since one of GitLab's pages may hold no match.
func (s *step) fillPage() {
	if s.filters == nil || s.options.MaxItems > 0 || s.sizeParam() == "" {
		return
	}
	s.options.MaxItems = cmp.Or(s.Args.Int(s.sizeParam()), defaultPageSize)
	if s.Args.Int("page") <= 1 {
		delete(s.Args, s.sizeParam())
	}
}
