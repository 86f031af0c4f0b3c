package hook

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

// graphQLQuery masks by what was selected, since an alias can give a secret any
// key, and a variable's value can be selected without the key that marks it.
func graphQLQuery(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
	document, operation := c.Args.String("query"), c.Args.String("operation_name")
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
		c.Notice(
			"These fields may hold secrets and are masked: %s. reveal=true shows them once the user confirms.",
			jsonobj.Encode(hidden),
		)
	}
	return reply, nil
}

// graphQLSecrets are the fields that hold a secret although their names do not say so.
var graphQLSecrets = [...]string{"value", "valueOptions", "config", "requestHeaders", "createNoteEmail", "accessKeyXid"}

func maskKeys(value gjson.Result, hidden []string) string {
	if value.Type != gjson.JSON {
		return value.Raw
	}
	out := []byte(value.Raw[:1])
	for key, item := range value.ForEach {
		if len(out) > 1 {
			out = append(out, ',')
		}
		if value.IsObject() {
			out = append(append(out, key.Raw...), ':')
		}
		if item.Type != gjson.Null && slices.Contains(hidden, key.Str) {
			out = gjson.AppendJSONString(out, secret.Mask)
		} else {
			out = append(out, maskKeys(item, hidden)...)
		}
	}
	return string(append(out, value.Raw[0]+2)) // in ASCII each closing bracket is two after its opening one
}
