package mcpserver

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gitlab-mcp/gitlab-mcp/internal/library"
)

// servePrompts registers the prompts when a client first asks for one.
func (s *Server) servePrompts(next mcp.MethodHandler) mcp.MethodHandler {
	register := sync.OnceFunc(func() {
		for _, p := range library.Prompts() {
			prompt := &mcp.Prompt{Name: p.Name, Description: p.Description}
			for _, a := range p.Arguments() {
				argument := &mcp.PromptArgument{Name: a.Name, Description: a.Description(), Required: a.Required}
				prompt.Arguments = append(prompt.Arguments, argument)
			}
			s.sdk.AddPrompt(prompt, getPrompt)
		}
	})
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		// The library says better than the SDK which argument is missing or misspelt.
		if req, ok := req.(*mcp.GetPromptRequest); ok && library.PromptNamed(req.Params.Name) != nil {
			return getPrompt(ctx, req)
		}
		if strings.HasPrefix(method, "prompts/") {
			register()
		}
		result, err := next(ctx, method, req)
		if list, ok := result.(*mcp.ListPromptsResult); ok && err == nil {
			offered := func(action string) bool { return s.offers(ctx, action) }
			list.Prompts = slices.DeleteFunc(list.Prompts, func(p *mcp.Prompt) bool {
				return !slices.ContainsFunc(library.PromptNamed(p.Name).Actions(), offered)
			})
		}
		return result, err
	}
}

func getPrompt(ctx context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	p := library.PromptNamed(req.Params.Name)
	text, err := p.Render(ctx, sessionOf(ctx), req.Params.Arguments)
	if err != nil {
		return nil, rpcError(jsonrpc.CodeInvalidParams, "%v", err)
	}
	return &mcp.GetPromptResult{
		Description: p.Description,
		Messages:    []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}},
	}, nil
}
