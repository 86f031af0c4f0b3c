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
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// ErrNotInSchema is the cause of a GraphQL failure when the instance lacks a field or argument, and so ran nothing.
var ErrNotInSchema = errors.New("not in this GitLab's schema")

// A schemaError is ErrNotInSchema with GitLab's errors, which name what the instance lacks.
type schemaError struct{ errors gjson.Result }

func (schemaError) Error() string { return ErrNotInSchema.Error() }
func (schemaError) Unwrap() error { return ErrNotInSchema }

func (s *step) sendGraphQL(ctx context.Context) (*Reply, error) {
	reply, err := s.exchangeKnown(ctx, bind.GraphQL(s.Action, s.graphQLArgs()))
	if errors.Is(err, ErrNotInSchema) {
		return s.readByStandIn(ctx, err)
	}
	writes := bind.Operation(s.Action).Operation == ast.Mutation
	switch {
	case err != nil:
		return nil, err
	case writes && !reply.JSON.Exists(): // the notice says that the answer could not be read
		return reply, nil
	case writes:
		return s.mutated(reply)
	}
	result := reply.JSON.Get(s.Action.Root)
	if result.Type == gjson.Null {
		return nil, s.nothingAt("Either it does not exist or the token cannot see it; check " + s.idsToCheck())
	}
	page := result.Get("pageInfo")
	if page.Exists() {
		reply.Paging = &render.Paging{Cursor: true, EndCursor: page.Get("endCursor").Str}
		if page.Get("hasNextPage").Bool() && reply.Paging.EndCursor != "" {
			reply.Paging.Next = jsonobj.Object{}.With("after", reply.Paging.EndCursor)
		}
	}
	reply.JSON = s.plain(result)
	return reply, nil
}

// graphQLArgs asks for the paid fields too, unless the instance is known to be on Free.
func (s *step) graphQLArgs() jsonobj.Object {
	caller := s.Assumed()
	if caller.Tier > catalog.Free || caller.TierUnknown {
		return s.Args.With(catalog.Paid, true)
	}
	return s.Args
}

// exchangeKnown asks again without the minor fields that the instance lacks. That is safe for a write too:
// GitLab runs nothing of a document that it does not know whole.
func (s *step) exchangeKnown(ctx context.Context, request *gitlab.Request) (*Reply, error) {
	const maxRetries = 4 // GitLab names all at once, but for those that an unknown one hides
	var lacking []string
	for retries := 0; ; retries++ {
		reply, err := s.exchange(ctx, request)
		if err == nil && lacking != nil {
			s.notice("This GitLab does not have %s, so that is left out.", strings.Join(lacking, ", "))
		}
		refusal, refused := errors.AsType[schemaError](err)
		if !refused || retries == maxRetries {
			return reply, err
		}
		trimmed, removed := withoutUnknown(request, refusal.errors, s.Action.Root)
		if trimmed == nil {
			return nil, err
		}
		request = trimmed
		lacking = append(lacking, removed...)
	}
}

func (s *step) idsToCheck() string { return cmp.Or(s.target(), "the ids") }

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
	switch {
	case body.Get("errors.0").Exists() && request.Writes && reply.JSON.Get("*.errors").Raw == "[]":
		s.notice("The write succeeded, but part of its answer is missing: %s", sentences(body.Get("errors.#.message")))
	case body.Get("errors.0").Exists():
		return nil, s.refusedBy(body.Get("errors.#.message"), schemaError{body.Get("errors")})
	case !reply.JSON.IsObject() && (!request.Writes || body.Exists()):
		return nil, errors.New(s.Action.ID + " failed: GitLab's GraphQL answer holds neither data nor errors")
	}
	return reply, nil
}

func (s *step) mutated(reply *Reply) (*Reply, error) {
	payload := reply.JSON.Get("*")
	result := reply.JSON.Get(s.Action.Root)
	commands := payload.Get("quickActionsStatus")
	switch {
	case payload.Get("errors.0").Exists():
		return nil, s.refusedBy(payload.Get("errors"), nil)
	case payload.IsObject() && s.Action.Root == "":
		reply.Status = http.StatusNoContent
		reply.JSON = gjson.Result{}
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

// refusedBy explains GitLab's messages. If they are about the schema, the error has that cause.
func (s *step) refusedBy(messages gjson.Result, inSchema error) error {
	text := sentences(messages)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	f := &failure{text: s.Action.ID + " failed: GitLab answered: " + text}
	switch {
	case says("doesn't accept argument", "doesn't exist on type", "No such type", "isn't a defined input type"):
		f.text += "\nThis GitLab does not have what is named: " +
			"it takes a newer version, a paid edition or another spelling."
		f.cause = inSchema
	case says("widget keys are not supported"):
		f.text += "\nThis type of work item does not have that field, or not on this tier. " +
			"Leave it out; issue.work_item_type_list shows each type's fields."
	case says("does not exist or you don't have permission"):
		f.text += "\nCheck " + s.idsToCheck() + " and your role (" + likelyRole(s.Action) + ")." + s.tierAdvice()
	case says("exceeds max complexity", "Timeout on"):
		f.text += "\nAsk for fewer fields or a smaller first."
	}
	return f
}

func (s *step) tierAdvice() string {
	caller := s.Assumed()
	if s.Action.Tier > catalog.Free && (caller.TierUnknown || caller.DotCom) {
		return " It also needs the " + s.Action.Tier.String() + " tier, which this instance or namespace may lack."
	}
	return ""
}

// sentences puts GitLab's messages on one line, each once.
func sentences(messages gjson.Result) string {
	const maxMessages = 5
	var all []string
	for _, message := range messages.Array() {
		line := strings.Join(strings.Fields(message.String()), " ")
		if len(all) < maxMessages && !slices.Contains(all, line) {
			all = append(all, line)
		}
	}
	return cmp.Or(strings.Join(all, "; "), "an error without a message")
}
