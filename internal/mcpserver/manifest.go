package mcpserver

import (
	"context"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/describe"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

const manifestURI = "gitlab://tools"

type manifest struct {
	Surface          string           `json:"surface"`
	URITemplate      string           `json:"uri_template"`
	VisibleToolCount int              `json:"visible_tool_count"`
	EntryCount       int              `json:"entry_count"`
	VisibleTools     []visibleTool    `json:"visible_tools"`
	Entries          []describe.Entry `json:"entries"`
	Subscriptions    *subscriptions   `json:"subscriptions,omitempty"`
}

type subscriptions struct {
	URITemplates []string `json:"uri_templates"`
}

type visibleTool struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	DetailURI   string `json:"detail_uri"`
	ReadOnly    bool   `json:"read_only"`
	Destructive bool   `json:"destructive"`
}

type toolDetail struct {
	visibleTool
	Description string           `json:"description"`
	Schema      *describe.Schema `json:"input_schema"`
	Actions     []describe.Entry `json:"actions,omitempty"`
}

func (s *Server) addManifest() {
	read := func(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		caller := sessionOf(ctx).Profile(ctx).Caller
		text, err := s.describe(req.Params.URI, caller)
		if err != nil {
			return nil, err
		}
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: text}}}, nil
	}
	s.sdk.AddResource(&mcp.Resource{
		URI:         manifestURI,
		Name:        "tools",
		Description: "Every tool and action",
		MIMEType:    "application/json",
	}, read)
	s.sdk.AddResourceTemplate(&mcp.ResourceTemplate{
		URITemplate: manifestURI + "/{id}",
		Name:        "tool",
		Description: "How to call one tool or action",
		MIMEType:    "application/json",
	}, read)
}

func (s *Server) describe(uri string, caller policy.Caller) (string, error) {
	id, single := strings.CutPrefix(uri, manifestURI+"/")
	if !single {
		return jsonobj.Encode(s.manifest(caller)), nil
	}
	a, _ := catalog.Lookup(id)
	if a != nil && s.dispatcher(id) == nil {
		if err := s.rules.Check(a, caller); err != nil {
			return "", rpcError(jsonrpc.CodeInvalidParams, "%v", err)
		}
		surface := s.opts.Surface
		if id == describe.GroupsTool {
			surface = describe.Individual
		}
		return jsonobj.Encode(describe.DetailOf(a, surface, reachOf(caller), s.allows(caller))), nil
	}
	tools := s.tools(caller)
	i := slices.IndexFunc(tools, func(t tool) bool { return t.name == id })
	if i < 0 {
		return "", mcp.ResourceNotFoundError(uri)
	}
	t := tools[i]
	return jsonobj.Encode(toolDetail{t.visible(), t.description, t.schema(), s.entries(t.actions)}), nil
}

func (s *Server) manifest(caller policy.Caller) manifest {
	m := manifest{
		Surface:     s.opts.Surface,
		URITemplate: manifestURI + "/{id}",
		Entries:     s.entries(s.listed(catalog.All(), caller)),
	}
	for _, t := range s.tools(caller) {
		m.VisibleTools = append(m.VisibleTools, t.visible())
		if t.name == describe.GroupsTool && s.opts.Surface != describe.Individual {
			m.Entries = append(m.Entries, describe.EntryOf(catalog.Get(listGroups), describe.Individual))
		}
	}
	if !s.opts.Minimal {
		m.Subscriptions = &subscriptions{subscribableURIs()}
	}
	m.VisibleToolCount = len(m.VisibleTools)
	m.EntryCount = len(m.Entries)
	return m
}

func (s *Server) entries(actions []*catalog.Action) []describe.Entry {
	entries := make([]describe.Entry, len(actions))
	for i, a := range actions {
		entries[i] = describe.EntryOf(a, s.opts.Surface)
	}
	return entries
}

func (t tool) visible() visibleTool {
	return visibleTool{t.name, describe.Title(t.name), manifestURI + "/" + t.name, t.readOnly, t.destructive}
}
