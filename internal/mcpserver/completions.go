package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gitlab-mcp/gitlab-mcp/internal/library"
)

func complete(ctx context.Context, req *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	var others map[string]string
	if req.Params.Context != nil {
		others = req.Params.Context.Arguments
	}
	argument := req.Params.Argument
	values, more := library.Complete(
		ctx,
		sessionOf(ctx),
		library.PromptNamed(req.Params.Ref.Name),
		argument.Name,
		argument.Value,
		others,
	)
	return &mcp.CompleteResult{
		Completion: mcp.CompletionResultDetails{Values: append([]string{}, values...), HasMore: more},
	}, nil
}
