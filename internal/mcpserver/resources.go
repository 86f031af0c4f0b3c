package mcpserver

import (
	"context"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/library"
)

// serveResources adds the library's resources to the manifest's. They are not registered
// with the SDK, which would compile every template and refuse unescaped slashes.
func (s *Server) serveResources(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if req, ok := req.(*mcp.ReadResourceRequest); ok && !strings.HasPrefix(req.Params.URI, manifestURI) {
			return readResource(ctx, req)
		}
		result, err := next(ctx, method, req)
		if err != nil {
			return nil, err
		}
		switch list := result.(type) {
		case *mcp.ListResourcesResult:
			list.Resources = append(list.Resources, s.fixedResources(ctx)...)
		case *mcp.ListResourceTemplatesResult:
			list.ResourceTemplates = append(list.ResourceTemplates, s.resourceTemplates(ctx)...)
		}
		return result, nil
	}
}

func (s *Server) fixedResources(ctx context.Context) []*mcp.Resource {
	var resources []*mcp.Resource
	for _, r := range library.Resources() {
		if !r.IsTemplate() && s.offers(ctx, r.Action()) {
			resource := &mcp.Resource{URI: r.URI(), Name: r.Name, Description: r.Description, MIMEType: r.MIME()}
			resources = append(resources, resource)
		}
	}
	return resources
}

func (s *Server) resourceTemplates(ctx context.Context) []*mcp.ResourceTemplate {
	var templates []*mcp.ResourceTemplate
	for _, r := range library.Resources() {
		if r.IsTemplate() && s.offers(ctx, r.Action()) {
			templates = append(templates, &mcp.ResourceTemplate{
				URITemplate: r.URI(),
				Name:        r.Name,
				Description: r.Description,
				MIMEType:    r.MIME(),
			})
		}
	}
	return templates
}

// offers reports whether to list what needs the action. Without exclusions it spares building the catalog.
func (s *Server) offers(ctx context.Context, action string) bool {
	return len(s.rules.Exclude) == 0 || action == "" ||
		s.rules.Check(catalog.Get(action), sessionOf(ctx).Assumed()) == nil
}

type resourceContents struct {
	mcp.ResultBase
	*mcp.Cacheable
	ResultType string                  `json:"resultType,omitempty"`
	Contents   []*mcp.ResourceContents `json:"contents"`
}

func readResource(ctx context.Context, req *mcp.ReadResourceRequest) (mcp.Result, error) {
	uri := req.Params.URI
	content, err := library.Read(ctx, sessionOf(ctx), uri)
	if err != nil {
		return nil, resourceError(uri, err)
	}
	result := &resourceContents{
		Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: content.MIME, Text: content.Text, Blob: content.Blob}},
	}
	if isModern(req.Params.Meta) {
		result.ResultType = resultComplete
		result.Cacheable = privateFor(0)
	}
	return result, nil
}

func resourceError(uri string, err error) error {
	if !errors.Is(err, library.ErrNotFound) {
		return rpcError(jsonrpc.CodeInternalError, "%v", err)
	}
	notFound, _ := errors.AsType[*jsonrpc.Error](mcp.ResourceNotFoundError(uri))
	notFound.Message += strings.TrimPrefix(err.Error(), library.ErrNotFound.Error())
	return notFound
}
