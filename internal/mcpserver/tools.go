package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// A tool is one entry of tools/list.
type tool struct {
	name, description     string
	readOnly, destructive bool
	actions               []*catalog.Action // of a meta-tool
	appendSchema          func([]byte) []byte
}

// renderedTools returns the caller's list as JSON. Callers of the same kind share one.
func (s *Server) renderedTools(ctx context.Context) json.RawMessage {
	var caller policy.Caller
	if s.opts.Surface != describe.Dynamic {
		caller = sessionOf(ctx).Profile(ctx).Caller
	}
	list, _ := s.lists.LoadOrStore(caller, sync.OnceValue(func() json.RawMessage {
		b := []byte{'['}
		for i, t := range s.tools(caller) {
			if i > 0 {
				b = append(b, ',')
			}
			b = t.appendTo(b)
		}
		return append(b, ']')
	}))
	return list.(func() json.RawMessage)()
}

func (t tool) appendTo(b []byte) []byte {
	b = describe.AppendString(append(b, `{"name":"`+t.name+`","description":`...), t.description)
	b = t.appendSchema(append(b, `,"inputSchema":`...))
	if t.readOnly {
		return append(b, `,"annotations":{"readOnlyHint":true}}`...)
	}
	return fmt.Appendf(b, `,"annotations":{"destructiveHint":%t}}`, t.destructive)
}

func (s *Server) tools(caller policy.Caller) []tool {
	var tools []tool
	if s.opts.Surface == describe.Dynamic {
		tools = dynamicTools(s.rules.ReadOnly)
		for _, a := range s.listed([]*catalog.Action{catalog.Get("group.list_groups")}, caller) {
			tools = append(tools, ownTool(a, describe.Style{Depth: describe.Brief, NoOptions: true}))
		}
	} else {
		for _, d := range catalog.Domains() {
			actions := s.listed(d.Actions(), caller)
			if len(actions) > 0 && s.dispatcher("gitlab_"+d.Name) != nil {
				tools = append(tools, s.metaTool(d, actions, caller.Tier))
			}
			for _, a := range actions {
				if s.hasOwnTool(a) {
					tools = append(tools, ownTool(a, describe.Style{Tier: caller.Tier, Depth: describe.Brief}))
				}
			}
		}
	}
	return slices.DeleteFunc(tools, func(t tool) bool { return s.rules.ExcludesTool(t.name) })
}

func (s *Server) listed(actions []*catalog.Action, caller policy.Caller) []*catalog.Action {
	return slices.DeleteFunc(slices.Clone(actions), func(a *catalog.Action) bool { return !s.rules.Lists(a, caller) })
}

func (s *Server) hasOwnTool(a *catalog.Action) bool {
	return s.opts.Surface == describe.Individual || a.ID == "group.list_groups" ||
		s.opts.Surface == describe.Meta && catalog.DomainNamed(a.Domain).Direct
}

func ownTool(a *catalog.Action, style describe.Style) tool {
	description := a.Summary + "."
	if guidance := describe.Guidance(a); guidance != "" {
		description += " " + guidance
	}
	return tool{
		name:         a.Tool(),
		description:  description,
		readOnly:     a.Effect == catalog.Read,
		destructive:  describe.CanDestroy(a),
		appendSchema: func(b []byte) []byte { return describe.AppendSchema(b, a, style) },
	}
}

func (s *Server) metaTool(d *catalog.Domain, actions []*catalog.Action, tier catalog.Tier) tool {
	t := tool{name: "gitlab_" + d.Name, description: d.Summary + ".", readOnly: true, actions: actions}
	for _, a := range actions {
		t.readOnly, t.destructive = t.readOnly && a.Effect == catalog.Read, t.destructive || describe.CanDestroy(a)
		if a.Is(catalog.Everyday) {
			t.description += " " + describe.Synopsis(a)
		}
	}
	t.appendSchema = func(b []byte) []byte {
		b = describe.AppendStrings(
			append(b, `{"type":"object","properties":{"action":{"type":"string","enum":`...),
			namesOf(actions),
		)
		b = append(b, `},"params":`+openObject+`},"required":["action"]`...)
		style, inlined := map[string]describe.Style{
			"compact": {Tier: tier, Depth: describe.Bare},
			"full":    {Tier: tier, Depth: describe.Explained, Closed: true},
		}[s.opts.Schema]
		if !inlined {
			return append(b, '}')
		}
		b = append(b, `,"oneOf":[`...)
		for _, a := range actions {
			b = append(b, `{"type":"object","properties":{"action":{"type":"string","const":"`+a.Name+`"},"params":`...)
			b = append(describe.AppendSchema(b, a, style), `},"required":["action","params"]},`...)
		}
		return append(b[:len(b)-1], "]}"...)
	}
	return t
}

func namesOf(actions []*catalog.Action) []string {
	names := make([]string, len(actions))
	for i, a := range actions {
		names[i] = a.Name
	}
	return names
}
