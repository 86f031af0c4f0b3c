package mcpserver

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// listGroups is the one action with a tool of its own on the dynamic surface.
const listGroups = "group.list_groups"

// A tool is what is known of an entry of tools/list before its schema is built.
type tool struct {
	name        string
	description string
	readOnly    bool
	destructive bool
	offline     bool              // it shows nothing that other people wrote
	actions     []*catalog.Action // of a meta-tool
	schema      func() *describe.Schema
}

// listedTool stands in for mcp.Tool, which spends tokens on hints that have their default value.
type listedTool struct {
	Name        string           `json:"name"`
	Title       string           `json:"title"`
	Description string           `json:"description"`
	Schema      *describe.Schema `json:"inputSchema"`
	Annotations annotations      `json:"annotations"`
}

type annotations struct {
	ReadOnly    bool  `json:"readOnlyHint,omitempty"`
	Destructive *bool `json:"destructiveHint,omitempty"` // true if left out
	OpenWorld   bool  `json:"openWorldHint"`
}

type toolList struct {
	mcp.ResultBase
	*mcp.Cacheable
	ResultType string          `json:"resultType,omitempty"`
	Tools      json.RawMessage `json:"tools"`
}

// listTools answers tools/list. The dynamic list is the same for everyone, so it does not wait for GitLab.
func (s *Server) listTools(ctx context.Context, req *mcp.ListToolsRequest) *toolList {
	var caller policy.Caller
	lifetime := fixedListLifetime
	if s.opts.Surface != describe.Dynamic {
		profile := sessionOf(ctx).Profile(ctx)
		caller = profile.Caller
		lifetime = callerListLifetime
		if profile.Err != nil {
			lifetime = 0 // the list is a guess
		}
	}
	list := &toolList{Tools: s.encodedTools(caller)}
	if req.Params != nil && isModern(req.Params.Meta) {
		list.ResultType = resultComplete
		list.Cacheable = privateFor(lifetime)
	}
	return list
}

// encodedTools returns the caller's list as JSON. Callers of the same kind share one.
func (s *Server) encodedTools(caller policy.Caller) json.RawMessage {
	encode := sync.OnceValue(func() json.RawMessage {
		listed := []listedTool{}
		for _, t := range s.tools(caller) {
			listed = append(listed, t.listed())
		}
		return json.RawMessage(jsonobj.Encode(listed))
	})
	shared, _ := s.lists.LoadOrStore(caller, encode)
	return shared.(func() json.RawMessage)()
}

func (t tool) listed() listedTool {
	hints := annotations{ReadOnly: t.readOnly, OpenWorld: !t.offline}
	if !t.readOnly {
		hints.Destructive = &t.destructive
	}
	return listedTool{t.name, describe.Title(t.name), t.description, t.schema(), hints}
}

func (s *Server) tools(caller policy.Caller) []tool {
	var tools []tool
	if s.opts.Surface == describe.Dynamic {
		tools = dynamicTools(s.rules.ReadOnly)
		action := catalog.Get(listGroups)
		if s.rules.Lists(action, caller) {
			tools = append(tools, ownTool(action, describe.Style{Depth: describe.Brief, NoOptions: true}))
		}
	} else {
		for _, domain := range catalog.Domains() {
			tools = append(tools, s.toolsOf(domain, caller)...)
		}
	}
	return slices.DeleteFunc(tools, func(t tool) bool { return s.rules.ExcludesTool(t.name) })
}

func (s *Server) toolsOf(domain *catalog.Domain, caller policy.Caller) []tool {
	var tools []tool
	actions := s.listed(domain.Actions(), caller)
	if len(actions) > 0 && s.dispatcher("gitlab_"+domain.Name) != nil {
		tools = append(tools, s.metaTool(domain, actions, caller.Tier))
	}
	for _, action := range actions {
		if s.hasOwnTool(action) {
			style := describe.Style{Tier: caller.Tier, Depth: describe.Brief, Validated: true}
			tools = append(tools, ownTool(action, style))
		}
	}
	return tools
}

func (s *Server) listed(actions []*catalog.Action, caller policy.Caller) []*catalog.Action {
	return slices.DeleteFunc(slices.Clone(actions), func(a *catalog.Action) bool { return !s.rules.Lists(a, caller) })
}

func (s *Server) hasOwnTool(a *catalog.Action) bool {
	switch {
	case s.opts.Surface == describe.Individual, a.Is(catalog.OwnTool):
		return true
	case s.opts.Surface == describe.Meta:
		return catalog.DomainNamed(a.Domain).Direct
	}
	return false
}

func ownTool(a *catalog.Action, style describe.Style) tool {
	t := tool{
		name:        a.Tool(),
		description: a.Summary + ".",
		readOnly:    a.Effect == catalog.Read,
		destructive: describe.CanDestroy(a),
		schema:      func() *describe.Schema { return describe.SchemaOf(a, style) },
	}
	ids := describe.Identification(a)
	if ids != "" && style.Validated {
		t.description += " " + ids
	}
	guidance := describe.Guidance(a)
	if guidance != "" {
		t.description += " " + guidance
	}
	if t.readOnly && a.Is(catalog.Everyday) && !style.NoOptions {
		t.description += " " + quotedRule
	}
	return t
}

func (s *Server) metaTool(domain *catalog.Domain, actions []*catalog.Action, tier catalog.Tier) tool {
	t := tool{name: "gitlab_" + domain.Name, description: domain.Summary + ".", readOnly: true, actions: actions}
	everyday := false
	for _, a := range actions {
		t.readOnly = t.readOnly && a.Effect == catalog.Read
		t.destructive = t.destructive || describe.CanDestroy(a)
		if a.Is(catalog.Everyday) {
			everyday = true
			t.description += " " + describe.Synopsis(a)
		}
	}
	rules := metaRules(everyday, t.destructive)
	t.schema = func() *describe.Schema {
		action := &describe.Schema{Type: "string", Enum: describe.Strings(namesOf(actions))}
		schema := envelope(action, openObject(rules))
		schema.OneOf = s.actionSchemas(actions, tier)
		return schema
	}
	return t
}

// actionSchemas returns a branch for each action of a meta-tool, unless its params are opaque.
func (s *Server) actionSchemas(actions []*catalog.Action, tier catalog.Tier) []*describe.Schema {
	var style describe.Style
	switch s.opts.Schema {
	case "compact":
		style = describe.Style{Tier: tier, Depth: describe.Bare, Validated: true}
	case "full":
		style = describe.Style{Tier: tier, Depth: describe.Explained, Closed: true, Validated: true}
	default:
		return nil
	}
	var branches []*describe.Schema
	for _, a := range actions {
		branch := envelope(&describe.Schema{Type: "string", Const: a.Name}, describe.SchemaOf(a, style))
		branch.Required = append(branch.Required, "params")
		branches = append(branches, branch)
	}
	return branches
}

// envelope returns the schema of {action, params}.
func envelope(action, params *describe.Schema) *describe.Schema {
	return &describe.Schema{
		Type:       "object",
		Properties: describe.Properties{{Name: "action", Schema: action}, {Name: "params", Schema: params}},
		Required:   []string{"action"},
	}
}

func openObject(description string) *describe.Schema {
	return &describe.Schema{Type: "object", Open: new(true), Description: description}
}

func dynamicTools(readOnly bool) []tool {
	text := &describe.Schema{Type: "string"}
	find := tool{name: describe.FindTool, description: findDescription, readOnly: true, offline: true}
	find.schema = func() *describe.Schema {
		limit := &describe.Schema{Type: "integer"}
		properties := describe.Properties{{Name: "query", Schema: text}, {Name: "limit", Schema: limit}}
		return &describe.Schema{Type: "object", Properties: properties, Required: []string{"query"}}
	}

	read := tool{name: describe.ReadTool, description: readDescription, readOnly: true}
	read.schema = func() *describe.Schema { return envelope(text, openObject(paramRules)) }

	execute := tool{name: describe.ExecuteTool, description: executeDescription, destructive: true}
	if readOnly {
		execute = tool{name: describe.ExecuteTool, description: readOnlyDescription, readOnly: true}
	}
	execute.schema = func() *describe.Schema {
		schema := envelope(text, openObject(""))
		confirm := &describe.Schema{Type: "boolean", Description: confirmRule}
		schema.Properties = append(schema.Properties, describe.Property{Name: "confirm", Schema: confirm})
		return schema
	}
	return []tool{find, read, execute}
}

func namesOf(actions []*catalog.Action) []string {
	names := make([]string, len(actions))
	for i, a := range actions {
		names[i] = a.Name
	}
	return names
}
