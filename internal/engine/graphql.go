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

func (s *step) sendGraphQL(ctx context.Context) (*Reply, error) {
	args, caller := s.Args, s.Assumed()
	if bind.Operation(s.Action).VariableDefinitions.ForName(catalog.Paid) != nil &&
		(caller.Tier > catalog.Free || caller.TierUnknown) {
		args = args.With(catalog.Paid, true)
	}
	request := bind.GraphQL(s.Action, args)
	reply, err := s.exchange(ctx, request)
	if errors.Is(err, ErrNotInSchema) && args.Has(catalog.Paid) {
		reply, err = s.exchange(ctx, bind.GraphQL(s.Action, s.Args))
	}
	switch {
	case err != nil:
		return nil, err
	case request.Writes && !reply.JSON.Exists(): // the notice says that the answer could not be read
		return reply, nil
	case request.Writes:
		return s.mutated(reply)
	}
	result := reply.JSON.Get(s.Action.Root)
	if result.Type == gjson.Null {
		return nil, s.nothingAt(
			"Either it does not exist or the token cannot see it; check " + cmp.Or(s.target(), "the ids"),
		)
	}
	if page := result.Get("pageInfo"); page.Exists() {
		reply.Paging = &render.Paging{Cursor: true, EndCursor: page.Get("endCursor").Str}
		if page.Get("hasNextPage").Bool() && reply.Paging.EndCursor != "" {
			reply.Paging.Next = jsonobj.Object{}.With("after", reply.Paging.EndCursor)
		}
	}
	reply.JSON = s.plain(result)
	return reply, nil
}

// rawQuery runs a caller's own document, which bind.CheckQuery has accepted, and returns its data as it came.
func (s *step) rawQuery(ctx context.Context, document, operation string, variables json.RawMessage) (*Reply, error) {
	if len(s.engine.rules.Namespaces) > 0 {
		return nil, s.outside("a raw query can reach every other")
	}
	return s.exchange(ctx, bind.GraphQLRequest(document, operation, variables))
}

// exchange takes errors beside the data for a failure too, unless a write has taken effect.
func (s *step) exchange(ctx context.Context, request *gitlab.Request) (*Reply, error) {
	reply, err := s.transmit(ctx, request)
	if err != nil {
		return nil, err
	}
	body := reply.JSON
	reply.JSON = body.Get("data")
	switch faults := body.Get("errors.#.message"); {
	case body.Get("errors.0").Exists() && request.Writes && reply.JSON.Get("*.errors").Raw == "[]":
		s.notice("The write succeeded, but part of its answer is missing: %s", sentences(faults))
	case body.Get("errors.0").Exists():
		return nil, s.refusedBy(faults)
	case !reply.JSON.IsObject() && (!request.Writes || body.Exists()):
		return nil, errors.New(s.Action.ID + " failed: GitLab's GraphQL answer holds neither data nor errors")
	}
	return reply, nil
}

func (s *step) mutated(reply *Reply) (*Reply, error) {
	payload, result := reply.JSON.Get("*"), reply.JSON.Get(s.Action.Root)
	switch commands := payload.Get("quickActionsStatus"); {
	case payload.Get("errors.0").Exists():
		return nil, s.refusedBy(payload.Get("errors"))
	case payload.IsObject() && s.Action.Root == "":
		reply.Status, reply.JSON = http.StatusNoContent, gjson.Result{}
	case result.Type != gjson.Null:
		reply.JSON = s.plain(result)
	case commands.IsObject(): // a comment that held only commands leaves no note
		reply.JSON = commands
	default:
		return nil, s.nothingAt(
			"The object may not exist, or your role may be too low; read it before you repeat the call",
		)
	}
	return reply, nil
}

// nothingAt explains a bare null, which is how GraphQL says both 404 and 403.
func (s *step) nothingAt(advice string) error {
	text := s.Action.ID + " failed: GitLab found nothing.\n" + advice + "." + s.tierAdvice()
	return &failure{text, &gitlab.Error{Status: http.StatusNotFound, Message: "not found"}}
}

func (s *step) refusedBy(messages gjson.Result) error {
	text := sentences(messages)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	f := &failure{text: s.Action.ID + " failed: GitLab answered: " + text}
	switch {
	case says("doesn't accept argument", "doesn't exist on type", "No such type", "isn't a defined input type"):
		f.text, f.cause = f.text+"\nThis GitLab does not have what is named: it takes a newer version, a paid edition or another spelling.", ErrNotInSchema
	case says("widget keys are not supported"):
		f.text += "\nThis type of work item does not have that field, or not on this tier. Leave it out; issue.work_item_type_list shows each type's fields."
	case says("does not exist or you don't have permission"):
		f.text += "\nCheck " + cmp.Or(
			s.target(),
			"the ids",
		) + " and your role (" + likelyRole(
			s.Action,
		) + ")." + s.tierAdvice()
	case says("exceeds max complexity", "Timeout on"):
		f.text += "\nAsk for fewer fields or a smaller first."
	}
	return f
}

func (s *step) tierAdvice() string {
	if caller := s.Assumed(); s.Action.Tier > catalog.Free && (caller.TierUnknown || caller.DotCom) {
		return " It also needs the " + s.Action.Tier.String() + " tier, which this instance or namespace may lack."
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
