package engine

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/query"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
	"github.com/gitlab-mcp/gitlab-mcp/internal/transfer"
)

// A step is one action on its way through the pipeline: a surface's call, or what a hook asked for.
type step struct {
	*run
	Action *catalog.Action
	Args   jsonobj.Object // checked, and without the pipeline's own options

	parent   *step  // nil for a surface's call
	top      bool   // its answer is shown, rather than read by a hook
	label    string // of the target of each that it serves
	options  CallOptions
	filters  []*query.Query // those that the instance lacks
	spelled  map[string]string
	findings *findings // set by resolveNames
	refPath  *bind.RefPath
	anchored bool // it names an allowed project or group
	undoes   bool // it takes back what its parent made
}

// prepare is everything before the request, for a surface's call and a hook's step alike.
func (s *step) prepare(ctx context.Context, loose jsonobj.Object, preset []catalog.Setting) error {
	if err := s.bind(ctx, loose, preset); err != nil {
		return err
	}
	if err := s.guard(ctx); err != nil {
		return err
	}
	return s.admit(ctx)
}

func (s *step) bind(ctx context.Context, loose jsonobj.Object, preset []catalog.Setting) error {
	if err := s.checkAction(s.Assumed()); err != nil {
		return err
	}
	options := bind.Options{Instance: s.engine.instance.URL(), Preset: preset}
	if s.top {
		options.NoAliases = s.NoAliases
		options.DefaultProject = s.DefaultProject
		options.Canonical = func(address string) string { return s.client.Canonical(ctx, address) }
	}
	bound, err := bind.Bind(s.Action, loose, options)
	if err != nil {
		return err
	}
	for name := range bound.Args {
		if bind.IsStageOption(bound.Action, name) {
			return fmt.Errorf("%s: only a call from a surface takes %s", s.Action.ID, name)
		}
	}
	s.Action = bound.Action
	s.Args = bound.Args
	s.spelled = bound.Spelled
	s.refPath = bound.RefPath
	for _, notice := range bound.Notices {
		s.notice("%s", notice)
	}
	return s.readOptions()
}

// guard runs the guards and look-ups that follow binding. It writes nothing.
func (s *step) guard(ctx context.Context) error {
	stages := [...]func(context.Context) error{
		s.checkArguments,
		s.checkVersion,
		s.findBareProjects,
		s.checkNamespaces,
		s.resolveNames,
		s.splitRefPath,
	}
	for _, stage := range stages {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}

// admit lets a resolved step go on. Confirmation comes this late so that its question is about what the names
// stand for.
func (s *step) admit(ctx context.Context) error {
	if err := s.checkConfirmed(ctx); err != nil {
		return err
	}
	s.dropOptions()
	s.limitPageSize()
	return nil
}

// child prepares another action as a step of this one.
func (s *step) child(ctx context.Context, id string, args jsonobj.Object, undoes bool) (*step, error) {
	action := catalog.Get(id)
	if action == nil {
		return nil, fmt.Errorf("%s needs the action %s, which does not exist", s.Action.ID, id)
	}
	allowed := s.Action.Effect
	if undoes && allowed == catalog.Write {
		allowed = catalog.Destructive
	}
	if action.Effect > allowed {
		return nil, fmt.Errorf("%s is a %s action, so it cannot run the %s action %s",
			s.Action.ID, s.Action.Effect, action.Effect, id)
	}
	child := &step{run: s.run, Action: action, parent: s, label: s.label, undoes: undoes}
	return child, child.prepare(ctx, args, nil)
}

// execute runs the row's hooks and its request, and holds a write's answer against what was asked.
func (s *step) execute(ctx context.Context) (reply *Reply, err error) {
	defer s.recoverInto(&err)
	reply, err = s.invoke(ctx, 0, s.argsWithDetails())
	if err != nil {
		return nil, err
	}
	inspect := s.engine.options.Inspect
	if inspect != nil && reply.made != nil && s.top && reply.JSON.Type == gjson.JSON {
		inspect(s.viewOf(reply), reply.made)
	}
	if s.Action.Effect != catalog.Read {
		s.reportDifferences(reply)
	}
	return reply, s.applyFilters(reply)
}

// executeInline is execute for an answer that is shown, and so cannot stay a stream.
func (s *step) executeInline(ctx context.Context) (*Reply, error) {
	reply, err := s.execute(ctx)
	if err != nil || reply.Stream == nil {
		return reply, err
	}
	if s.Sink != nil && s.parent == nil {
		return s.drain(reply)
	}
	return s.inline(ctx, reply)
}

// drain hands a download to the surface as it arrives.
func (s *step) drain(reply *Reply) (*Reply, error) {
	defer reply.Stream.Close()
	size, err := io.Copy(s.Sink, transfer.Metered(reply.Stream, reply.Length, s.progress))
	if err != nil {
		return nil, fmt.Errorf("%s: the download broke off after %d bytes: %w", s.Action.ID, size, err)
	}
	receipt := ReplyOf(jsonobj.Object{}.With("size", size).JSON())
	receipt.View = savedView
	return receipt, nil
}

// invoke runs the row's hook of that index, or its own request once no hook is left.
func (s *step) invoke(ctx context.Context, index int, args jsonobj.Object) (*Reply, error) {
	current := s.with(args)
	if index == len(s.Action.Hooks) {
		return current.send(ctx)
	}
	name := s.Action.Hooks[index]
	hook := s.engine.options.Hooks[name]
	if hook == nil {
		return nil, fmt.Errorf("%s needs the hook %s, which this server lacks", s.Action.ID, name)
	}
	return hook(ctx, &Call{Action: s.Action, Args: args, step: current, nextHook: index + 1})
}

// with returns the step with other arguments.
func (s *step) with(args jsonobj.Object) *step {
	changed := *s
	changed.Args = args
	return &changed
}

func (s *step) reportDifferences(reply *Reply) {
	for _, difference := range s.differences(reply) {
		if !s.top {
			difference = s.Action.ID + " " + s.target() + ": " + difference
		}
		s.warn("%s", difference)
	}
}

// recoverInto makes a panic cost one error.
func (s *step) recoverInto(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	*err = fmt.Errorf("%s failed inside the server: %v", s.Action.ID, cause)
	if s.wrote.Load() {
		*err = fmt.Errorf("%w. A write had been sent, so read the object before you try again", *err)
	}
}

// target names the object by the ids in the call, and holds none of its content.
func (s *step) target() string {
	const maxLength = 200
	var ids []string
	for _, p := range s.Action.Params() {
		value := s.Args.String(p.Name)
		if value != "" && identifies(&p) {
			ids = append(ids, p.Name+"="+secret.Shorten(secret.MaskText(value, s.client.Secrets()...), maxLength))
		}
	}
	return strings.Join(ids, " ")
}

// identifies reports whether a parameter says which object a call is about.
func identifies(p *catalog.Param) bool {
	switch {
	case p.InPath:
		return p.Name != "secret"
	case p.Names != catalog.NoEntity && p.Required:
		return true
	}
	return strings.HasSuffix(p.Name, "_iid") || p.Type == catalog.GID
}
