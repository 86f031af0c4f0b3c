package describe

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/find"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

const (
	hitBytes       = 400 // optional parameters are shown while a hit stays within this
	wholeHits      = 2   // the others show only what they require
	weakHits       = 3   // by default, to leave room for advice
	defaultHits    = 5
	separatorBytes = 4 // around a name in a JSON list
	enumShown      = 8
	choicesShown   = 3 // of the parameters of which one is needed
)

// Hit is a search result: short, yet enough to make the call.
type Hit struct {
	ID       string   `json:"id"`
	Summary  string   `json:"summary"`
	Effect   string   `json:"effect"`
	Tier     string   `json:"tier,omitempty"`
	Required []string `json:"required,omitempty"` // name:type; a string has no type
	Optional []string `json:"optional,omitempty"`
	More     int      `json:"more,omitempty"` // optional parameters that are not shown
	Example  *Example `json:"example,omitempty"`

	Needs  []string        `json:"needs,omitempty"` // versions of GitLab
	Hint   string          `json:"hint,omitempty"`
	Schema json.RawMessage `json:"schema,omitempty"`
}

// Search returns the best allowed actions for a caller on that tier, and whether even the best matches poorly.
// A limit of 0 means the default. If the query asks for a figure or for many targets, one hit has an example.
func Search(query string, limit int, tier catalog.Tier, allowed func(*catalog.Action) bool) (hits []Hit, weak bool) {
	actions, weak := find.Search(query, cmp.Or(limit, defaultHits), allowed)
	if weak {
		actions = actions[:min(len(actions), cmp.Or(limit, weakHits))]
	}
	hits = make([]Hit, len(actions))
	for i, a := range actions {
		room := 0
		if i < wholeHits {
			room = hitBytes
		}
		hits[i] = hitOf(a, tier, room)
	}
	addExample(hits, find.WishOf(query), tier, allowed)
	return hits, weak
}

// addExample gives an example to the first of the leading hits that has one.
func addExample(hits []Hit, wish find.Wish, tier catalog.Tier, allowed func(*catalog.Action) bool) {
	for i := range hits[:min(len(hits), wholeHits)] {
		a := catalog.Get(hits[i].ID)
		hits[i].Example = exampleFor(a, wish, allowed)
		if hits[i].Example != nil {
			return
		}
		spansProjects := wish.Projects && a.Params().Find("group_id") != nil
		if spansProjects {
			break
		}
	}
	// "All projects" alone finds their lists. The last hit then shows what can be done for each of them.
	audit := catalog.Get("branch.list_protected")
	if wish.Bare && wish.Projects && len(hits) > 1 && allowed(audit) {
		last := &hits[len(hits)-1]
		*last = hitOf(audit, tier, 0)
		last.Example = exampleFor(audit, wish, allowed)
	}
}

// hitOf describes an action in short, with as many optional parameters as fit the room.
func hitOf(a *catalog.Action, tier catalog.Tier, room int) Hit {
	hit := Hit{ID: a.ID, Summary: a.Summary, Effect: a.Effect.String(), Tier: paidTier(a)}
	params := slices.DeleteFunc(slices.Clone(a.Params()), func(p catalog.Param) bool { return p.Tier > tier })
	marked := slices.ContainsFunc(params, func(p catalog.Param) bool { return p.Common })
	size := len(a.ID) + len(a.Summary)
	for _, p := range params {
		if p.Required {
			hit.Required = append(hit.Required, signature(&p))
			size += len(signature(&p))
		}
	}
	for _, set := range a.AnyOf {
		hit.Required = append(hit.Required, strings.Join(set, " or "))
		size += len(strings.Join(set, " or "))
	}
	for _, p := range params {
		wanted := p.Common || p.InPath || !marked && p.Name != "page" && p.Name != "per_page"
		text := signature(&p)
		switch {
		case p.Required:
		case wanted && size+len(text) <= room:
			hit.Optional = append(hit.Optional, text)
			size += len(text) + separatorBytes
		default:
			hit.More++
		}
	}
	return hit
}

// FullHitOf describes an action with its whole schema.
func FullHitOf(a *catalog.Action, tier catalog.Tier) Hit {
	hit := Hit{ID: a.ID, Summary: a.Summary, Effect: a.Effect.String(), Tier: paidTier(a), Hint: Guidance(a)}
	hit.Needs = a.Needs()
	hit.Schema = explainedSchema(a, tier)
	return hit
}

// Markdown returns the hit as an item of a list.
func (h Hit) Markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "- `%s` (%s): %s", h.ID, strings.TrimSuffix(h.Effect+", "+h.Tier, ", "), h.Summary)
	if h.Optional == nil && h.Example == nil && h.Schema == nil {
		names := h.Required
		if h.More > 0 {
			names = append(slices.Clip(names), fmt.Sprintf("%d optional", h.More))
		}
		return text.String() + strings.TrimSuffix(" ("+strings.Join(names, ", ")+")", " ()") + "\n"
	}
	text.WriteByte('\n')
	optional := h.Optional
	if h.More > 0 {
		optional = append(slices.Clip(optional), fmt.Sprintf("%d more", h.More))
	}
	line := func(label string, values ...string) {
		joined := strings.Join(values, ", ")
		if joined != "" {
			fmt.Fprintf(&text, "  %s: %s\n", label, joined)
		}
	}
	line("required", h.Required...)
	line("optional", optional...)
	if h.Example != nil {
		line("example", jsonobj.Encode(h.Example))
	}
	line("needs", h.Needs...)
	line("hint", h.Hint)
	line("schema", string(h.Schema))
	return text.String()
}

func paidTier(a *catalog.Action) string {
	if a.Tier == catalog.Free {
		return ""
	}
	return a.Tier.String()
}

func signature(p *catalog.Param) string {
	shape := shapeOf(p)
	if shape != "string" {
		return p.Name + ":" + shape
	}
	return p.Name
}

func shapeOf(p *catalog.Param) string {
	switch {
	case len(p.Enum) > enumShown:
		return strings.Join(p.Enum[:enumShown], "|") + "|..."
	case p.Enum != nil:
		return strings.Join(p.Enum, "|")
	case p.Type == catalog.Array:
		return "[" + shapeOf(p.Item) + "]"
	case p.Fields != nil:
		var fields []string
		for _, field := range p.Fields[:min(len(p.Fields), enumShown)] {
			fields = append(fields, signature(&field))
		}
		if len(p.Fields) > enumShown {
			fields = append(fields, "...")
		}
		return "{" + strings.Join(fields, " ") + "}"
	case p.Names == catalog.User:
		return "id or username"
	case p.Names == catalog.Milestone:
		return "id or title"
	case p.Type == catalog.Text, p.Type == catalog.ID, p.Type == catalog.Path, p.Type == catalog.GID:
		return "string"
	}
	return p.Type.String()
}

// Synopsis returns an action's name with its required parameters: get(project_id,issue_iid).
func Synopsis(a *catalog.Action) string {
	var names []string
	for _, p := range a.Params() {
		if p.Required {
			names = append(names, p.Name)
		}
	}
	for _, set := range a.AnyOf {
		names = append(names, strings.Join(set[:min(len(set), choicesShown)], "|"))
	}
	return a.Name + "(" + strings.Join(names, ",") + ")"
}
