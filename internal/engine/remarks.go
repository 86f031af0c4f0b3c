package engine

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// remarks collects what a result says about itself, each sentence once.
type remarks struct {
	lock         sync.Mutex
	said         []*remark
	byText       map[string]*remark
	targetLabels []string // of the call's each
}

type remark struct {
	text    string
	warns   bool
	targets []string // those that it is about; none if it is about the call
}

func (r *remarks) add(text, target string, warns bool) {
	r.lock.Lock()
	defer r.lock.Unlock()
	known := r.byText[text]
	if known == nil {
		known = &remark{text: text, warns: warns}
		if r.byText == nil {
			r.byText = map[string]*remark{}
		}
		r.byText[text] = known
		r.said = append(r.said, known)
	}
	if target != "" && !slices.Contains(known.targets, target) {
		known.targets = append(known.targets, target)
	}
}

// all returns the remarks so far. One that holds for only some targets names them.
func (r *remarks) all() (warnings, notices []string) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for _, said := range r.said {
		text := said.text + r.reach(said)
		if said.warns {
			warnings = append(warnings, text)
		} else {
			notices = append(notices, text)
		}
	}
	return warnings, notices
}

// reach says which targets a remark holds for, if not for all. Of many it names the others, or else counts
// them; a warning always names one or the other.
func (r *remarks) reach(said *remark) string {
	const few = 8
	isAbout := func(label string) bool { return slices.Contains(said.targets, label) }
	others := slices.DeleteFunc(slices.Clone(r.targetLabels), isAbout)
	switch {
	case len(said.targets) == 0 || len(others) == 0:
		return ""
	case len(said.targets) > few && len(others) <= few:
		return " (For all but " + strings.Join(others, ", ") + ".)"
	case len(said.targets) > few && !said.warns:
		return fmt.Sprintf(" (For %d of the %d targets.)", len(said.targets), len(r.targetLabels))
	}
	return " (For " + strings.Join(slices.Sorted(slices.Values(said.targets)), ", ") + ".)"
}

// notice adds a remark. What a write read on its way is not shown, and so needs none.
func (s *step) notice(format string, a ...any) {
	if s.writes && s.Action.Effect == catalog.Read {
		return
	}
	s.add(fmt.Sprintf(format, a...), s.label, false)
}

// warn says that the result is partial, outdated or not what was asked.
func (s *step) warn(format string, a ...any) { s.add(fmt.Sprintf(format, a...), s.label, true) }
