package library

import (
	"context"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

// A promptPart is one call of a prompt, shown under a title.
type promptPart struct {
	title string
	call  call
	// digest works out figures that no question can, from the whole structured result. It is shown in its place.
	digest func(result gjson.Result, vars variables) string
}

const (
	// maxRows bounds a list that the model reads row by row. Figures cover the whole list.
	maxRows = "max_items=100"
	// wholeResult is a budget that no digested result reaches.
	wholeResult = 16 << 20
)

// shows returns a part with the result of the call and these further parameters.
func shows(title string, c call, params ...string) promptPart {
	return promptPart{title: title, call: c.with(params...)}
}

// heading shows the call, so that a part that was cut can be continued.
func (p promptPart) heading(vars variables) string {
	return "\n\n# " + p.title + "\n\n    " + p.call.action() + " " + p.call.params(vars) + "\n\n"
}

func (p promptPart) fetch(ctx context.Context, s *engine.Session, vars variables) (*engine.Answer, error) {
	request := p.call.request(vars)
	request.Form = render.TextOnly
	if p.digest != nil {
		request.Form = render.StructuredOnly
		request.Whole = true
	}
	request.NoNextSteps = true // the instruction says what comes next
	answer, err := s.Fetch(ctx, request)
	if err == nil {
		answer.Close() // at once, or the prompt's other parts could wait for its memory
	}
	return answer, err
}

func (p promptPart) show(answer *engine.Answer, vars variables, budget int) string {
	if p.digest == nil {
		return strings.TrimSpace(answer.Render(budget).Markdown)
	}
	result := gjson.Parse(answer.Render(wholeResult).Structured)
	return strings.TrimSpace(strings.Join(answer.Warnings, "\n") + "\n" + p.digest(result, vars))
}
