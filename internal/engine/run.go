package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/query"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
	"github.com/gitlab-mcp/gitlab-mcp/internal/targets"
)

// wholeBudget is the size of a result that was asked for whole.
const wholeBudget = 256 << 20

// Request is a call as a surface received it.
type Request struct {
	Action string          // any spelling or alias
	Params json.RawMessage // an object, that object in a string, or nothing

	Confirmed   bool   // the model sent confirm
	CanAsk      bool   // the surface can put a question to a person
	Approved    string // the Digest of the Unconfirmed that a person said yes to
	PreApproved bool   // a person agreed beforehand to whatever would be asked, as with --yes
	ReadOnly    bool   // it came by a way that promises to change and reveal nothing

	Form        render.Form // which forms of the result to build
	Budget      int         // a smaller one than the engine's
	Whole       bool        // in place of any budget: nothing is cut for its size
	NoNextSteps bool        // the result is not for a model

	// Sink takes the exact bytes of a download that has no output_path, in place of the result.
	Sink io.Writer

	NoAliases      bool
	Progress       func(done, total float64, message string)
	DefaultProject func() (project, origin string) // see bind.Options
}

// A run is what a surface's call shares with all of its steps.
type run struct {
	*Session
	Request
	remarks
	confirmation

	limiter      *limiter
	quickActions bool
	writes       bool // the surface's call is no read
	wrote        atomic.Bool
	memos        sync.Map // of Once

	mu       sync.Mutex
	previews []preview
	lookups  map[string]func() (gjson.Result, error)
}

// Run takes a call through the pipeline. An error's text says what went wrong and what to try.
func (s *Session) Run(ctx context.Context, request Request) (*render.Result, error) {
	answer, err := s.Fetch(ctx, request)
	if err != nil {
		return nil, err
	}
	defer answer.Close()
	return answer.Render(s.budgetOf(request)), nil
}

// ErrAfterWrite is wrapped in the error of a call that has changed something, or may have, and so must not be
// repeated unseen.
var ErrAfterWrite = errors.New("the call failed after a write")

// Answer is all that a call fetched, masked and ready to be rendered at any size.
type Answer struct {
	*render.Document
	lease *lease
}

// Close gives the memory that the answer holds to the calls that wait for it.
func (a *Answer) Close() { a.lease.release() }

// Fetch is Run without the rendering. The caller closes the answer.
func (s *Session) Fetch(ctx context.Context, request Request) (*Answer, error) {
	action, preset := catalog.Lookup(request.Action)
	if action == nil {
		return nil, s.unknownAction(request.Action)
	}
	began := time.Now()
	r := &run{Session: s, Request: request, limiter: newLimiter(began), writes: action.Effect != catalog.Read}
	top := &step{run: r, Action: action, top: true}
	held := s.engine.memory.newLease()
	ctx = gitlab.WithGate(withLease(ctx, held), r.limiter)

	document, err := top.answer(ctx, preset)
	if err != nil {
		held.release()
		err = s.masked(err)
		if r.limiter.changed.Load() {
			err = &failure{err.Error(), errors.Join(err, ErrAfterWrite)}
		}
	}
	observe := s.engine.options.Observe
	if observe != nil {
		observe(Event{
			Action:  action,
			User:    s.account.Known().Username,
			Target:  top.target(),
			Wrote:   r.wrote.Load(),
			Elapsed: time.Since(began),
			Err:     err,
		})
	}
	if err != nil {
		return nil, err
	}
	return &Answer{Document: document, lease: held}, nil
}

// answer runs a surface's call up to its masked document.
func (s *step) answer(ctx context.Context, preset []catalog.Setting) (document *render.Document, err error) {
	defer s.recoverInto(&err)
	loose, err := bind.Parse(string(s.Params))
	if err != nil {
		return nil, err
	}
	reply, err := s.fetch(ctx, loose, preset)
	if len(s.previews) > 0 && (err == nil || errors.Is(err, ErrPreview)) {
		reply = s.previewReply()
		err = nil
	}
	if err != nil {
		return nil, err
	}
	return s.document(ctx, reply)
}

// fetch takes a call for one object, for a list, for a question about a list, or for many targets.
func (s *step) fetch(ctx context.Context, loose jsonobj.Object, preset []catalog.Setting) (*Reply, error) {
	spec, err := takeQuestion(s.Action, loose)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Action.ID, err)
	}
	plan := takePlan(s.Action, loose)
	each, err := targets.Parse(s.Action, loose)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Action.ID, err)
	}
	if each != nil {
		return s.fetchMany(ctx, each, preset, spec, plan)
	}
	if plan != "" {
		return nil, fmt.Errorf("%s: plan goes with the each that it was made for; repeat that whole call", s.Action.ID)
	}
	delete(loose, "each")
	if spec != (query.Spec{}) {
		return s.ask(ctx, loose, preset, spec)
	}
	if err := s.prepare(ctx, loose, preset); err != nil {
		return nil, err
	}
	s.fillPage()
	if s.options.MaxItems > 0 {
		return s.joinPages(ctx)
	}
	return s.executeInline(ctx)
}

func (s *Session) budgetOf(request Request) int {
	switch {
	case request.Whole:
		return wholeBudget
	case request.Budget > 0:
		return min(request.Budget, s.engine.Budget())
	}
	return s.engine.Budget()
}

func (r *run) budget() int { return r.budgetOf(r.Request) }

func (r *run) progress(done, total float64, message string) {
	if r.Progress != nil {
		r.Progress(done, total, message)
	}
}

func (s *Session) unknownAction(id string) error {
	const suggestions = 5
	var ids []string
	caller := s.Assumed()
	for _, a := range catalog.All() {
		if s.engine.rules.Check(a, caller) == nil {
			ids = append(ids, a.ID)
		}
	}
	message := "There is no action " + spelling.Quote(id) + "."
	near := spelling.Nearest(id, ids, suggestions)
	if near != nil {
		message += " The nearest: " + strings.Join(near, ", ") + "."
	}
	return errors.New(message + " Search for one with gitlab_find_action, or read gitlab://tools.")
}
