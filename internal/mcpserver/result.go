package mcpserver

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// textOnlyClients get the text alone when the result form is auto. Each is the beginning of a client's name.
var textOnlyClients = []string{
	"claude-code",        // shows its model only the structured form, if there is one
	"codex",              // the same, and both forms in code mode
	"Visual Studio Code", // the same as claude-code
	"Code - OSS",         // VS Code under other names
	"VSCodium",
	"openai-mcp", // ChatGPT passes on both forms
}

// formFor returns the forms of a result that a client gets.
func (s *Server) formFor(client string) render.Form {
	switch s.opts.ResultForm {
	case "both":
		return render.Both
	case "text":
		return render.TextOnly
	case "structured":
		return render.StructuredOnly
	}
	if slices.ContainsFunc(textOnlyClients, func(name string) bool { return strings.HasPrefix(client, name) }) {
		return render.TextOnly
	}
	return render.Both
}

// The values of resultType, from modernVersion on.
const (
	resultComplete      = "complete"
	resultInputRequired = "input_required"
)

// toolResult stands in for mcp.CallToolResult, whose nested marshalers scan the text three times.
type toolResult struct {
	mcp.ResultBase
	Content       []content           `json:"content,omitzero"`
	Structured    json.RawMessage     `json:"structuredContent,omitempty"`
	IsError       bool                `json:"isError,omitempty"`
	InputRequests mcp.InputRequestMap `json:"inputRequests,omitempty"`
	RequestState  string              `json:"requestState,omitempty"`
	ResultType    string              `json:"resultType,omitempty"`
}

type content struct {
	Type string  `json:"type"`
	Text *string `json:"text,omitempty"`
	MIME string  `json:"mimeType,omitempty"`
	Data []byte  `json:"data,omitempty"`
}

func textContent(text string) content { return content{Type: "text", Text: &text} }

func failure(err error) *toolResult {
	return &toolResult{Content: []content{textContent(err.Error())}, IsError: true}
}

func success(result *render.Result, form render.Form) *toolResult {
	if result.Image != nil {
		// Clients that prefer the structured form drop the image with the text.
		image := content{Type: "image", MIME: result.Image.MIME, Data: result.Image.Data}
		return &toolResult{Content: []content{textContent(cmp.Or(result.Markdown, result.Structured)), image}}
	}
	out := &toolResult{Content: []content{}}
	if form != render.StructuredOnly {
		out.Content = append(out.Content, textContent(result.Markdown))
	}
	if form != render.TextOnly {
		out.Structured = json.RawMessage(strings.ToValidUTF8(result.Structured, "\uFFFD"))
	}
	return out
}
