package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/query"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

const (
	maxScanned  = bind.MaxItems // items of one list that a question reads, unless max_items says fewer
	largeItem   = 32 << 10      // bytes
	maxKept     = 16 << 20      // bytes of large items that an answer keeps
	sampleItems = 100           // after so many, a path that none has is an error
)

// takeQuestion moves a question out of the loose arguments.
func takeQuestion(a *catalog.Action, loose jsonobj.Object) (spec query.Spec, err error) {
	for spelled := range loose {
		name := catalog.SnakeCase(strings.TrimSuffix(spelled, "[]"))
		if !bind.IsStageOption(a, name) || name == "each" || name == "plan" {
			continue
		}
		value := loose.Get(spelled)
		delete(loose, spelled)
		switch {
		case value.Raw == "{}" || value.Type == gjson.False: // from a client that fills every field
		case value.IsObject():
			const examples = `where="state = opened", sort_by="-created_at" or stats="count"`
			return spec, fmt.Errorf("%s is text, such as %s", name, examples)
		case name == "where":
			spec.Where = joinTerms(value, "(%s)", " and ")
		case name == "sort_by":
			spec.SortBy = joinTerms(value, "%s", ", ")
		case name == "group_by":
			spec.GroupBy = joinTerms(value, "%s", ", ")
		case name == "stats":
			spec.Stats = joinTerms(value, "%s", ", ")
		default:
			spec.Top, err = parseTop(value.String())
		}
		if err != nil {
			return spec, err
		}
	}
	// GitLab's sort goes with its order_by, so without that it can only be meant for sort_by.
	descends := strings.EqualFold(loose.String("sort"), "desc") && loose.String("order_by") == ""
	spec.Descending = descends && spec.SortBy != ""
	return spec, nil
}

func parseTop(text string) (int, error) {
	top, err := strconv.Atoi(cmp.Or(strings.TrimSpace(text), "0"))
	if err != nil || top > maxScanned {
		return 0, fmt.Errorf("top must be a number of rows up to %d, not %s", maxScanned, spelling.Quote(text))
	}
	return top, nil
}

// joinTerms makes one text of a list, which may itself have come as text.
func joinTerms(value gjson.Result, format, separator string) string {
	if strings.HasPrefix(value.Str, `["`) && len(value.Str) <= query.MaxLength && gjson.Valid(value.Str) {
		value = gjson.Parse(value.Str)
	}
	if !value.IsArray() {
		return strings.TrimSpace(value.String())
	}
	var terms []string
	for _, term := range value.Array() {
		if term.String() != "" {
			terms = append(terms, fmt.Sprintf(format, term.String()))
		}
	}
	return strings.Join(terms, separator)
}

func (s *step) compile(ctx context.Context, spec query.Spec) (*query.Query, error) {
	me := func() (string, error) {
		profile := s.Profile(ctx)
		if profile.Username == "" {
			return "", cmp.Or(profile.Err, errors.New("there is no token"))
		}
		return profile.Username, nil
	}
	q, err := query.Compile(spec, query.Env{Now: time.Now(), Me: me, Constants: bind.RoleLevels()})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Action.ID, err)
	}
	return q, nil
}

// ask answers a question about the step's own list.
func (s *step) ask(
	ctx context.Context, loose jsonobj.Object, preset []catalog.Setting, spec query.Spec,
) (*Reply, error) {
	if s.writes {
		return nil, errAskedOfWrite(s.Action)
	}
	q, err := s.compile(ctx, spec)
	if err != nil {
		return nil, err
	}
	if err := s.prepare(ctx, loose, preset); err != nil {
		return nil, err
	}
	whole, err := s.allPages()
	if err != nil {
		return nil, err
	}
	in := newInquiry(q, cmp.Or(s.Args.Int(s.sizeParam()), s.maxListed()), s.options.Resume)
	count, err := in.read(ctx, whole)
	if err != nil && count == 0 && in.err == nil {
		return nil, err
	}
	if err := in.check(s.Action); err != nil {
		return nil, err
	}
	if err != nil {
		s.warn("Incomplete: this covers only the first %d items: %v", count, err)
	}
	return in.reply(s, summary{Scan: in.summary()}), nil
}

func errAskedOfWrite(a *catalog.Action) error {
	return fmt.Errorf("%s writes, so nothing was sent: where, sort_by and top choose its targets only inside each, "+
		`as in each={"from": "issue.list", "params": {"where": "..."}}`, a.ID)
}

// allPages returns the step's list from its first page on, whatever page size the caller gave.
func (s *step) allPages() (feed, error) {
	if s.Args.Int("page") > 1 {
		return feed{}, errors.New(s.Action.ID + ": a question and each run over all pages, so leave page out")
	}
	whole := s.with(s.Args.Without("page", s.sizeParam()))
	return feed{step: whole, limit: cmp.Or(s.options.MaxItems, maxScanned)}, nil
}

// firstFew returns how many items the caller asked for by a page size, or 0. The largest size asks for
// all that can be had.
func (s *step) firstFew() int {
	size := s.Args.Int(s.sizeParam())
	if size >= maxPageSize {
		return 0
	}
	return size
}

// maxListed returns how many items an answer keeps; more would not fit its size limit.
func (s *step) maxListed() int {
	const withinBudget = 1000
	if s.Whole {
		return maxScanned
	}
	return withinBudget
}
