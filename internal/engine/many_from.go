package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/query"
	"github.com/gitlab-mcp/gitlab-mcp/internal/targets"
)

// listTargets returns the targets that the items of each's list stand for.
func (s *step) listTargets(ctx context.Context, each *targets.Each) ([]targets.Target, error) {
	action, preset := each.List()
	if action == nil {
		return nil, s.unknownAction(each.From)
	}
	if action.Effect != catalog.Read {
		return nil, fmt.Errorf("from must be an action that lists, and %s writes", action.ID)
	}
	list := &step{run: s.run, Action: action, parent: s}
	loose := each.ListParams(action)
	spec, err := takeQuestion(action, loose)
	if err != nil {
		return nil, err
	}
	if err := list.prepare(ctx, loose, preset); err != nil {
		return nil, err
	}
	rows, err := s.chooseItems(ctx, list, spec)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		s.notice("%s lists no such item, so there is no target.", action.ID)
	}
	listed := make([]targets.Target, len(rows))
	for i, row := range rows {
		listed[i], err = each.Of(targets.Source{Action: action, Args: list.Args}, row.item)
		if err != nil {
			return nil, err
		}
	}
	return listed, nil
}

// chooseItems reads the list and returns the items that the question chooses. A list that could be read only in
// part chooses none.
func (s *step) chooseItems(ctx context.Context, list *step, spec query.Spec) ([]row, error) {
	const tooMany = targets.Max + 1
	firstFew := 0
	if spec.Top == 0 {
		firstFew = list.firstFew()
	}
	spec.Top = min(cmp.Or(spec.Top, firstFew, tooMany), tooMany)
	q, err := list.compile(ctx, spec)
	if err != nil {
		return nil, err
	}
	whole, err := list.allPages()
	if err != nil {
		return nil, err
	}
	in := newInquiry(q, targets.Max, nil)
	_, err = in.read(ctx, whole)
	if _, more := errors.AsType[errMore](err); more && list.options.MaxItems > 0 {
		s.notice("The targets come from only the first %d items of the list, as max_items says.", whole.limit)
		err = nil
	}
	if err := cmp.Or(in.check(list.Action), err); err != nil {
		return nil, fmt.Errorf("nothing was sent, since the targets could not all be listed: %w", err)
	}
	rows := in.scan.Items()
	if len(rows) == tooMany {
		return nil, targets.ErrTooMany
	}
	if firstFew > 0 && len(rows) == firstFew && (in.scan.Matched > firstFew || !in.complete) {
		s.notice("The targets are only the first %d of the list; leave %s out for all.", firstFew, list.sizeParam())
	}
	in.hint(s)
	return rows, nil
}
