// Package engine is the pipeline that every action runs through: bind, policy,
// send, render. It is the only way to GitLab, for tools, resources, prompts and the command line alike.
package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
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

// Request is a call as a surface received it.
type Request struct {
	Action         string          // any spelling or alias
	Params         json.RawMessage // an object, that object in a string, or nothing
	Confirmed      bool            // the caller sent confirm, or --yes
	CanAsk         bool            // the surface can put a question to a person
	Approved       string          // the Digest of the Unconfirmed that a person said yes to
	Form           render.Form     // which forms of the result to build
	ReadOnly       bool            // it came by a way that promises to change and reveal nothing
	NoAliases      bool
	Budget         int // a smaller one than the engine's
	Progress       func(done, total float64, message string)
	DefaultProject func() string
}

// Run takes a call through the pipeline. An error's text says what went wrong and what to try.
func (s *Session) Run(ctx context.Context, request Request) (result *render.Result, err error) {
	action, preset := catalog.Lookup(request.Action)
	if action == nil {
		return nil, s.unknownAction(request.Action)
	}
	r := &run{Session: s, Request: request, writes: action.Effect != catalog.Read}
	c := &Call{Action: action, run: r, top: true}
	began := time.Now()
	defer func() {
		if fault := recover(); fault != nil {
			result, err = nil, r.internalFault(action, fault)
		}
		if err != nil {
			err = s.masked(err)
		}
		if observe := s.engine.options.Observe; observe != nil {
			observe(Event{action, s.account.Known().Username, c.target(), r.wrote.Load(), time.Since(began), err})
		}
	}()

	loose, err := bind.Parse(string(request.Params))
	if err != nil {
		return nil, err
	}
	if err := c.prepare(ctx, loose, preset); err != nil {
		return nil, err
	}
	reply, err := c.sendAll(ctx)
	if len(r.previews) > 0 && (err == nil || errors.Is(err, ErrPreview)) {
		reply, err = c.previewReply(), nil
	}
	if err == nil && reply.Stream != nil {
		reply, err = c.inline(reply)
	}
	if err != nil {
		return nil, err
	}
	return c.render(ctx, reply), nil
}

// prepare is everything before the request, for a surface's call and a hook's step alike.
func (c *Call) prepare(ctx context.Context, loose jsonobj.Object, preset []catalog.Setting) error {
	if err := c.checkAction(c.Assumed()); err != nil {
		return err
	}
	options := bind.Options{Instance: c.engine.instance.URL(), Preset: preset}
	if c.top {
		options.NoAliases, options.DefaultProject = c.NoAliases, c.DefaultProject
	}
	bound, err := bind.Bind(c.Action, loose, options)
	if err != nil {
		return err
	}
	c.Action, c.Args, c.spelled = bound.Action, bound.Args, bound.Spelled
	for _, notice := range bound.Notices {
		c.Notice("%s", notice)
	}
	if c.resume, err = render.ParsePosition(c.Args.String("resume")); err != nil {
		return err
	}
	for _, stage := range [...]func(*Call, context.Context) error{(*Call).checkArguments, (*Call).checkNamespaces, (*Call).checkConfirmed, (*Call).resolveNames} {
		if err := stage(c, ctx); err != nil {
			return err
		}
	}
	return c.splitRefPath(ctx, bound.RefPath)
}

func (s *Session) unknownAction(id string) error {
	var ids []string
	caller := s.Assumed()
	for _, a := range catalog.All() {
		if s.engine.rules.Check(a, caller) == nil {
			ids = append(ids, a.ID)
		}
	}
	message := "There is no action " + spelling.Quote(id) + "."
	if near := spelling.Nearest(id, ids, 5); near != nil {
		message += " The nearest: " + strings.Join(near, ", ") + "."
	}
	return errors.New(message + " Search for one with gitlab_find_action, or read gitlab://tools.")
}

func (r *run) internalFault(a *catalog.Action, fault any) error {
	err := fmt.Errorf("%s failed inside the server: %v", a.ID, fault)
	if r.wrote.Load() {
		return fmt.Errorf("%w. A write had been sent, so read the object before you try again", err)
	}
	return err
}

// target names the object by the ids in the call, and holds none of its content.
func (c *Call) target() string {
	var ids []string
	for _, p := range c.Action.Params() {
		identifies := p.InPath && p.Name != "secret" || p.Names != catalog.NoEntity && p.Required ||
			strings.HasSuffix(p.Name, "_iid") ||
			p.Type == catalog.GID
		if value := c.Args.String(p.Name); identifies && value != "" {
			ids = append(ids, p.Name+"="+secret.MaskText(value[:min(len(value), 200)]))
		}
	}
	return strings.Join(ids, " ")
}
