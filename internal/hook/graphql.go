package hook

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

// graphQLQuery masks by what was selected, since an alias can give a secret any
// key, and a variable's value can be selected without the key that marks it.
func graphQLQuery(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	document := c.Args.String("query")
	operation := c.Args.String("operation_name")
	fields, err := bind.CheckQuery(document, operation)
	if err != nil {
		return nil, err
	}
	reply, err := c.Query(ctx, document, operation, json.RawMessage(c.Args["variables"]))
	if err != nil {
		return nil, err
	}
	reply.AllFields = true
	var hidden []string
	for _, f := range fields {
		if f.SelectionSet == nil && (secret.IsName(f.Name) || slices.Contains(graphQLSecrets[:], f.Name)) {
			hidden = append(hidden, f.Alias)
		}
	}
	if hidden != nil && !c.Options().Reveal {
		reply.JSON = gjson.Parse(maskKeys(reply.JSON, hidden))
		c.Notice("These fields may hold secrets and are masked: %s. reveal=true shows them once the user confirms.",
			jsonobj.Encode(hidden))
	}
	return reply, nil
}

// graphQLSecrets are the fields that hold a secret although their names do not say so.
var graphQLSecrets = [...]string{"value", "valueOptions", "config", "requestHeaders", "createNoteEmail", "accessKeyXid"}

// maskKeys returns the JSON with the mask in place of every value under one of the keys.
func maskKeys(value gjson.Result, hidden []string) string {
	if value.Type != gjson.JSON {
		return value.Raw
	}
	var members []string
	for key, item := range value.ForEach {
		member := jsonobj.Encode(secret.Mask)
		if item.Type == gjson.Null || !slices.Contains(hidden, key.Str) {
			member = maskKeys(item, hidden)
		}
		if value.IsObject() {
			member = key.Raw + ":" + member
		}
		members = append(members, member)
	}
	if value.IsObject() {
		return "{" + strings.Join(members, ",") + "}"
	}
	return "[" + strings.Join(members, ",") + "]"
}
