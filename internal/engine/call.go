package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/account"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
	"github.com/gitlab-mcp/gitlab-mcp/internal/transfer"
)

// Hook runs in place of a row's request, after binding, policy, look-ups and confirmation.
//
// It may change the call's arguments, send the row's own request with Send, run other actions with Do, Get
// and Items, and return GitLab's reply or one of its own from ReplyOf. What it returns is raw: the pipeline
// masks it, shapes it by the row's view and cuts it to size. For a list, the hook runs once for each page,
// and several pages may run at once.
type Hook func(ctx context.Context, c *Call) (*Reply, error)

// Call is what a hook sees of the action that it serves. Its methods are safe for concurrent use, and all
// requests that they cause share the bounds of the surface's call.
type Call struct {
	Action *catalog.Action
	Args   jsonobj.Object // checked, with names looked up; a hook may change them before Send

	step     *step
	nextHook int
}

// Options returns what the caller asked of the pipeline.
func (c *Call) Options() CallOptions { return c.step.options }

// Decode fills a struct from the arguments. A JSON tag that is not one of the action's parameters is an error.
func (c *Call) Decode(input any) error {
	for _, field := range reflect.VisibleFields(reflect.TypeOf(input).Elem()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" && name != "clear" && c.Action.Params().Find(name) == nil {
			return fmt.Errorf("the hook of %s reads %s, which is not among its parameters", c.Action.ID, name)
		}
	}
	return json.Unmarshal(c.Args.JSON(), input)
}

// Send runs the row's next hook, or its own request once no hook is left.
func (c *Call) Send(ctx context.Context) (*Reply, error) {
	return c.step.invoke(ctx, c.nextHook, c.Args)
}

// Do runs another action as a step of this one, so that policy holds for it too. A step cannot have a stronger
// effect than this action. Of a list it reads one page. If the reply has a Stream, close it before the next
// request: until then it counts as in flight.
func (c *Call) Do(ctx context.Context, id string, args jsonobj.Object) (*Reply, error) {
	child, err := c.step.child(ctx, id, args, false)
	if err != nil {
		return nil, err
	}
	return child.execute(ctx)
}

// Get is Do for a step of which only the JSON matters.
func (c *Call) Get(ctx context.Context, id string, args jsonobj.Object) (gjson.Result, error) {
	reply, err := c.Do(ctx, id, args)
	if err != nil {
		return gjson.Result{}, err
	}
	return reply.JSON, nil
}

// Items yields each item of a list once, whatever its kind of paging, up to max_items if the arguments have it.
// An error comes last, and means that the list is incomplete. An item points into its page, so keep
// jsonobj.Clone of it, or of the strings that you take from it.
func (c *Call) Items(ctx context.Context, id string, args jsonobj.Object) iter.Seq2[gjson.Result, error] {
	return func(yield func(gjson.Result, error) bool) {
		child, err := c.step.child(ctx, id, args, false)
		if err != nil {
			yield(gjson.Result{}, err)
			return
		}
		child.list(child.options.MaxItems).items(ctx)(yield)
	}
}

// Undo takes back something that this very call made, such as a branch that a failed step leaves empty.
// It needs no confirmation, may be destructive within a write, and runs even if the call was cancelled.
func (c *Call) Undo(ctx context.Context, id string, args jsonobj.Object) error {
	const timeout = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	ctx = context.WithValue(ctx, undoKey{}, true)
	child, err := c.step.child(ctx, id, args, true)
	if err != nil {
		return err
	}
	_, err = child.execute(ctx)
	return err
}

// Query runs a caller's own GraphQL document, which bind.CheckQuery has accepted, and returns its data as it came.
func (c *Call) Query(ctx context.Context, document, operation string, variables json.RawMessage) (*Reply, error) {
	return c.step.rawQuery(ctx, document, operation, variables)
}

// IsStep reports whether a hook asked for this call, and so wants GitLab's answer as it is.
func (c *Call) IsStep() bool { return !c.step.top }

// Notice adds a remark to the result, once.
func (c *Call) Notice(format string, a ...any) { c.step.notice(format, a...) }

// Warn says that the result is partial, outdated or not what was asked. That comes before all else, and makes
// the command line exit with a failure.
func (c *Call) Warn(format string, a ...any) { c.step.warn(format, a...) }

// Gap warns that a part of the answer, such as "the approvals", could not be read. It ignores a nil error.
func (c *Call) Gap(what string, err error) {
	if err == nil {
		return
	}
	cause := err.Error()
	if gitlab.StatusOf(err) == http.StatusNotFound { // its advice is about ids, which the rest of the answer proves
		cause, _, _ = strings.Cut(cause, "\n")
	}
	c.Warn("Incomplete: could not read %s: %s", what, cause)
}

// Progress tells the client how far the call is; total is 0 if unknown.
func (c *Call) Progress(done, total float64, message string) {
	if c.step.parent == nil {
		c.step.progress(done, total, message)
	}
}

// Sleep waits, as between two polls. That time does not count against the call's deadline.
func (c *Call) Sleep(ctx context.Context, d time.Duration) error {
	c.step.limiter.extend(time.Now().Add(d))
	return sleep(ctx, d)
}

// Hold waits until the process can afford that many more bytes, and counts them until the answer is done with.
// JSON answers are counted without it; it is for what a hook reads from a stream or builds.
func (c *Call) Hold(ctx context.Context, bytes int64) error { return c.step.limiter.Hold(ctx, bytes) }

// Budget returns the bytes allowed in each form of this call's result.
func (c *Call) Budget() int { return c.step.budget() }

// Profile returns who the caller is, and the instance's version and tier. It may wait briefly for the probes.
func (c *Call) Profile(ctx context.Context) account.Profile { return c.step.Profile(ctx) }

// Allowed returns why policy withholds another action from this caller, or nil.
func (c *Call) Allowed(a *catalog.Action) error {
	return c.step.engine.rules.Check(a, c.step.Assumed())
}

// Masker returns what hides the caller's credentials in a text that the hook searches or cuts.
func (c *Call) Masker() secret.Masker { return secret.NewMasker(c.step.client.Secrets()...) }

// Instance returns the GitLab that the call goes to.
func (c *Call) Instance() *gitlab.Instance { return c.step.engine.instance }

// DefaultBranch returns the default branch of the call's project.
func (c *Call) DefaultBranch(ctx context.Context) (string, error) { return c.step.defaultBranch(ctx) }

// LocalFiles returns the folders in which the call may read and write.
func (c *Call) LocalFiles() transfer.Dirs { return c.step.engine.options.AllowedDirs }

// ContentOf decides how to show a file's bytes.
func (c *Call) ContentOf(data []byte) Content { return c.step.contentOf(data) }
