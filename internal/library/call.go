// Package library holds the resources, prompts and completions. Each is data that
// names actions, which the engine runs, so policy, masking and the size budget hold.
package library

import (
	"os"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// A call is an action's id followed by its parameters, each written as
//
//	name         the variable of that name
//	name=value   where $variable in the value is filled in
//
// Empty values are left out, and the engine converts the others to their types.
type call string

type variables map[string]string

func (c call) action() string {
	id, _, _ := strings.Cut(string(c), " ")
	return id
}

func (c call) params(vars variables) string {
	params := map[string]string{}
	for _, word := range strings.Fields(string(c))[1:] {
		name, value, given := strings.Cut(word, "=")
		if !given {
			value = "$" + name
		}
		if value = os.Expand(value, func(variable string) string { return vars[variable] }); value != "" {
			params[name] = value
		}
	}
	return jsonobj.Encode(params)
}

func (c call) request(vars variables) engine.Request {
	return engine.Request{Action: c.action(), Params: []byte(c.params(vars)), ReadOnly: true}
}
