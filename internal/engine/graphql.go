package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// ErrNotInSchema is the cause of a GraphQL failure when the instance lacks a field or argument, and so ran nothing.
var ErrNotInSchema = errors.New("not in this GitLab's schema")

func (c *Call) sendGraphQL(ctx context.Context) (*Reply, error) {
	args, caller := c.Args, c.Assumed()
	if bind.Operation(c.Action).VariableDefinitions.ForName(catalog.Paid) != nil &&
		(caller.Tier > catalog.Free || caller.TierUnknown) {
		args = args.With(catalog.Paid, true)
	}
	request := bind.GraphQL(c.Action, args)
	reply, err := c.exchange(ctx, request)
	if errors.Is(err, ErrNotInSchema) && args.Has(catalog.Paid) {
		reply, err = c.exchange(ctx, bind.GraphQL(c.Action, c.Args))
	}
	switch {
	case err != nil:
		return nil, err
	case request.Writes && !reply.JSON.Exists(): // the notice says that the answer could not be read
		return reply, nil
	case request.Writes:
		return c.mutated(reply)
	}
	result := reply.JSON.Get(c.Action.Root)
	if result.Type == gjson.Null {
		return nil, c.nothingAt(
			"Either it does not exist or the token cannot see it; check " + cmp.Or(c.target(), "the ids"),
		)
	}
	if page := result.Get("pageInfo"); page.Exists() {
		reply.Paging = &render.Paging{Cursor: true, EndCursor: page.Get("endCursor").Str}
		if page.Get("hasNextPage").Bool() && reply.Paging.EndCursor != "" {
			reply.Paging.Next = jsonobj.Object{}.With("after", reply.Paging.EndCursor)
		}
	}
	reply.JSON = c.plain(result)
	return reply, nil
}

// Query runs a caller's own document, which bind.CheckQuery has accepted, and returns its data as it came.
func (c *Call) Query(ctx context.Context, document, operation string, variables json.RawMessage) (*Reply, error) {
	if len(c.engine.rules.Namespaces) > 0 {
		return nil, c.outside("a raw query can reach every other")
	}
	return c.exchange(ctx, bind.GraphQLRequest(document, operation, variables))
}

// exchange takes errors beside the data for a failure too, unless a write has taken effect.
func (c *Call) exchange(ctx context.Context, request *gitlab.Request) (*Reply, error) {
	reply, err := c.transmit(ctx, request)
	if err != nil {
		return nil, err
	}
	body := reply.JSON
	reply.JSON = body.Get("data")
	switch faults := body.Get("errors.#.message"); {
	case body.Get("errors.0").Exists() && request.Writes && reply.JSON.Get("*.errors").Raw == "[]":
		c.Notice("The write succeeded, but part of its answer is missing: %s", sentences(faults))
	case body.Get("errors.0").Exists():
		return nil, c.refusedBy(faults)
	case !reply.JSON.IsObject() && (!request.Writes || body.Exists()):
		return nil, errors.New(c.Action.ID + " failed: GitLab's GraphQL answer holds neither data nor errors")
	}
	return reply, nil
}

func (c *Call) mutated(reply *Reply) (*Reply, error) {
	payload, result := reply.JSON.Get("*"), reply.JSON.Get(c.Action.Root)
	switch commands := payload.Get("quickActionsStatus"); {
	case payload.Get("errors.0").Exists():
		return nil, c.refusedBy(payload.Get("errors"))
	case payload.IsObject() && c.Action.Root == "":
		reply.Status, reply.JSON = http.StatusNoContent, gjson.Result{}
	case result.Type != gjson.Null:
		reply.JSON = c.plain(result)
	case commands.IsObject(): // a comment that held only commands leaves no note
		reply.JSON = commands
	default:
		return nil, c.nothingAt(
			"The object may not exist, or your role may be too low; read it before you repeat the call",
		)
	}
	return reply, nil
}

// nothingAt explains a bare null, which is how GraphQL says both 404 and 403.
func (c *Call) nothingAt(advice string) error {
	text := c.Action.ID + " failed: GitLab found nothing.\n" + advice + "." + c.tierAdvice()
	return &failure{text, &gitlab.Error{Status: http.StatusNotFound, Message: "not found"}}
}

func (c *Call) refusedBy(messages gjson.Result) error {
	text := sentences(messages)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	f := &failure{text: c.Action.ID + " failed: GitLab answered: " + text}
	switch {
	case says("doesn't accept argument", "doesn't exist on type", "No such type", "isn't a defined input type"):
		f.text, f.cause = f.text+"\nThis GitLab does not have what is named: it takes a newer version, a paid edition or another spelling.", ErrNotInSchema
	case says("widget keys are not supported"):
		f.text += "\nThis type of work item does not have that field, or not on this tier. Leave it out; issue.work_item_type_list shows each type's fields."
	case says("does not exist or you don't have permission"):
		f.text += "\nCheck " + cmp.Or(
			c.target(),
			"the ids",
		) + " and your role (" + likelyRole(
			c.Action,
		) + ")." + c.tierAdvice()
	case says("exceeds max complexity", "Timeout on"):
		f.text += "\nAsk for fewer fields or a smaller first."
	}
	return f
}

func (c *Call) tierAdvice() string {
	if caller := c.Assumed(); c.Action.Tier > catalog.Free && (caller.TierUnknown || caller.DotCom) {
		return " It also needs the " + c.Action.Tier.String() + " tier, which this instance or namespace may lack."
	}
	return ""
}

// sentences puts GitLab's messages on one line, each once.
func sentences(messages gjson.Result) string {
	const most = 5
	var all []string
	for _, message := range messages.Array() {
		if line := strings.Join(strings.Fields(message.String()), " "); len(all) < most && !slices.Contains(all, line) {
			all = append(all, line)
		}
	}
	return cmp.Or(strings.Join(all, "; "), "an error without a message")
}
