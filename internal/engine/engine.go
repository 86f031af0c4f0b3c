// Package engine is the pipeline that every action runs through: bind, guard,
// fetch, mask, query, render. It is the only way to GitLab, for tools, resources, prompts and the command line alike.
package engine

import (
	"cmp"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
	"github.com/gitlab-mcp/gitlab-mcp/internal/transfer"
)

// DefaultBudget is the size of each result form unless Options say otherwise.
const DefaultBudget = 32 << 10

// Options are the operator's settings.
type Options struct {
	Rules          policy.Rules
	MaxResultBytes int
	AllowedDirs    transfer.Dirs // none: no local files
	Hooks          map[catalog.Hook]Hook
	Observe        func(Event)

	// Inspect is shown each answer that a hook made with ReplyOf, and the view that will shape it.
	// Tests use it to find a field that the two spell differently.
	Inspect func(view *catalog.View, answer any)
}

// Event tells of one finished Run.
type Event struct {
	Action       *catalog.Action
	User, Target string
	Wrote        bool // a write was sent, whatever came of it
	Elapsed      time.Duration
	Err          error
}

// Engine runs actions against one instance. All callers share it.
type Engine struct {
	instance *gitlab.Instance
	rules    *policy.Rules
	options  Options
	memory   memoryPool
}

// New returns an engine; it does no I/O.
func New(instance *gitlab.Instance, o Options) *Engine {
	o.MaxResultBytes = cmp.Or(o.MaxResultBytes, DefaultBudget)
	return &Engine{instance: instance, rules: o.Rules.Prepared(), options: o}
}

// Rules returns the operator's rules.
func (e *Engine) Rules() *policy.Rules { return e.rules }

// Instance returns the GitLab that the engine works with.
func (e *Engine) Instance() *gitlab.Instance { return e.instance }

// Budget returns the bytes allowed in each result form.
func (e *Engine) Budget() int { return e.options.MaxResultBytes }
