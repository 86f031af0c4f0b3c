// Package library holds the resources, prompts and completions. Each is data that
// names actions, which the engine runs, so policy, masking and the size budget hold.
package library

import (
	"os"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// A call is an action's id followed by its parameters, one to an element:
//
//	name         the variable of that name
//	name=value   any text, in which $variable is filled in
//
// Empty values are left out, and the engine converts the others to their types. A variable that holds
// the caller's text must be a whole value, never a part of an expression.
type call []string

type variables map[string]string

func (c call) action() string { return c[0] }

// with returns the call with further parameters. They replace earlier ones of the same name.
func (c call) with(params ...string) call { return slices.Concat(c, params) }

func (c call) params(vars variables) string {
	params := map[string]string{}
	for _, param := range c[1:] {
		name, template, hasValue := strings.Cut(param, "=")
		if !hasValue {
			template = "$" + name
		}
		value := os.Expand(template, func(variable string) string { return vars[variable] })
		if value != "" {
			params[name] = value
		}
	}
	return jsonobj.Encode(params)
}

func (c call) request(vars variables) engine.Request {
	return engine.Request{Action: c.action(), Params: []byte(c.params(vars)), ReadOnly: true}
}
