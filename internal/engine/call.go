package engine

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
	"github.com/gitlab-mcp/gitlab-mcp/internal/transfer"
)

// Hook runs in place of a row's request, after binding, policy, confirmation and look-ups.
type Hook func(ctx context.Context, c *Call) (*Reply, error)

// Call is one action on its way through the pipeline.
type Call struct {
	Action *catalog.Action
	Args   jsonobj.Object // checked; a hook may change them

	*run
	top      bool // a surface's call rather than a hook's step
	hook     int  // how many of the row's hooks are running
	spelled  map[string]string
	resume   render.Position
	anchored bool // it names an allowed project or group
}

// A run is what a surface's call shares with its steps.
type run struct {
	*Session
	Request
	quickActions bool
	writes       bool // the surface's call is no read
	wrote        atomic.Bool

	mu       sync.Mutex
	notices  []string
	previews []preview
	lookups  map[string]func() (gjson.Result, error)
}

// Reply is what GitLab, or a hook, answered: raw and unmasked.
type Reply struct {
	Status int
	Header http.Header
	JSON   gjson.Result
	Stream io.ReadCloser // in place of JSON, for a download that was not saved to output_path
	Length int64         // of the stream, or -1
	Paging *render.Paging
	View   *catalog.View // in place of the row's
	Image  *render.Image

	list *render.List // in place of JSON, for the pages that a surface's max_items joined
}

// ReplyOf returns a hook's own answer, for the row's view to shape like any other.
func ReplyOf(v any) *Reply {
	return &Reply{Status: http.StatusOK, JSON: gjson.Parse(jsonobj.Encode(v))}
}

// Send runs the row's next hook, or its own request once no hook is left.
func (c *Call) Send(ctx context.Context) (*Reply, error) {
	if c.hook == len(c.Action.Hooks) {
		return c.send(ctx)
	}
	name := c.Action.Hooks[c.hook]
	hook := c.engine.options.Hooks[name]
	if hook == nil {
		return nil, fmt.Errorf("%s needs the hook %s, which this server lacks", c.Action.ID, name)
	}
	inner := *c
	inner.hook++
	return hook(ctx, &inner)
}

// Do runs another action as a step of this one, so that policy holds for it too. Steps may run at once.
func (c *Call) Do(ctx context.Context, id string, args jsonobj.Object) (reply *Reply, err error) {
	step, err := c.step(ctx, id, args)
	if err != nil {
		return nil, err
	}
	// A step may have a goroutine of its own, where Run cannot recover for it.
	defer func() {
		if fault := recover(); fault != nil {
			reply, err = nil, c.internalFault(step.Action, fault)
		}
	}()
	return step.sendAll(ctx)
}

func (c *Call) step(ctx context.Context, id string, args jsonobj.Object) (*Call, error) {
	step := &Call{Action: catalog.Get(id), run: c.run}
	if step.Action == nil {
		return nil, fmt.Errorf("%s needs the action %s, which does not exist", c.Action.ID, id)
	}
	return step, step.prepare(ctx, args, nil)
}

// IsStep reports whether a hook asked for this call, and so wants GitLab's answer as it is.
func (c *Call) IsStep() bool { return !c.top }

// Notice adds a remark to both result forms, once. What a write read on its way is not shown, and so needs none.
func (c *Call) Notice(format string, a ...any) {
	const most = 50
	if c.writes && c.Action.Effect == catalog.Read {
		return
	}
	notice := fmt.Sprintf(format, a...)
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.notices, notice) && len(c.notices) < most {
		c.notices = append(c.notices, notice)
	}
}

// Progress tells the client how far the call is; total is 0 if unknown.
func (c *Call) Progress(done, total float64, message string) {
	if c.Request.Progress != nil {
		c.Request.Progress(done, total, message)
	}
}

// Budget returns the bytes allowed in each form of this call's result.
func (c *Call) Budget() int {
	if c.Request.Budget > 0 {
		return min(c.Request.Budget, c.engine.Budget())
	}
	return c.engine.Budget()
}

// LocalFiles returns the folders in which the call may read and write.
func (c *Call) LocalFiles() transfer.Dirs { return c.engine.options.AllowedDirs }
