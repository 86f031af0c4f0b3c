package jobs

import (
	"context"
	"encoding/json"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tiktoken-go/tokenizer/codec"
)

// Cost is what a job took.
type Cost struct {
	Calls  int
	Tokens int // of the results' text, in cl100k
	Typed  int // tokens of the arguments, which a model has to write
}

// Add adds another job's cost.
func (c *Cost) Add(other Cost) {
	c.Calls += other.Calls
	c.Tokens += other.Tokens
	c.Typed += other.Typed
}

// Meter notes the tool calls of one job, on any MCP server. It is safe for concurrent use.
type Meter struct {
	Session *mcp.ClientSession

	mu        sync.Mutex
	arguments []string
	results   []string
}

// Call calls a tool, and returns its result and the result's text.
func (m *Meter) Call(ctx context.Context, tool string, arguments any) (*mcp.CallToolResult, string, error) {
	var typed strings.Builder
	encoder := json.NewEncoder(&typed)
	encoder.SetEscapeHTML(false) // as a model writes it
	if err := encoder.Encode(arguments); err != nil {
		return nil, "", err
	}
	result, err := m.Session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return nil, "", err
	}
	var text strings.Builder
	for _, content := range result.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			text.WriteString(part.Text)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.arguments = append(m.arguments, typed.String())
	m.results = append(m.results, text.String())
	return result, text.String(), nil
}

// Cost counts the tokens of the calls so far. That is slow, so a benchmark leaves it out of its time.
func (m *Meter) Cost() Cost {
	m.mu.Lock()
	defer m.mu.Unlock()
	return Cost{Calls: len(m.results), Tokens: tokens(m.results), Typed: tokens(m.arguments)}
}

var tokenizer = sync.OnceValue(codec.NewCl100kBase)

func tokens(texts []string) int {
	total := 0
	for _, text := range texts {
		count, _ := tokenizer().Count(text) // fails only on a time-out, which it is not given
		total += count
	}
	return total
}
