package engine

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// remarks collects what a result says about itself, each sentence once.
type remarks struct {
	lock     sync.Mutex
	said     map[string]bool
	warnings []string
	notices  []string
}

func (r *remarks) add(list *[]string, remark string) {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.said[remark] {
		return
	}
	if r.said == nil {
		r.said = map[string]bool{}
	}
	r.said[remark] = true
	*list = append(*list, remark)
}

// all returns the remarks so far. Pages that were read ahead may still be adding to them.
func (r *remarks) all() (warnings, notices []string) {
	r.lock.Lock()
	defer r.lock.Unlock()
	return slices.Clone(r.warnings), slices.Clone(r.notices)
}

// notice adds a remark. What a write read on its way is not shown, and so needs none.
func (s *step) notice(format string, a ...any) {
	if s.writes && s.Action.Effect == catalog.Read {
		return
	}
	s.add(&s.notices, fmt.Sprintf(format, a...))
}

// warn says that the result is partial, outdated or not what was asked.
func (s *step) warn(format string, a ...any) { s.add(&s.warnings, fmt.Sprintf(format, a...)) }
