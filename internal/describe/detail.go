package describe

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// The surfaces, and the tools of the dynamic one.
const (
	Dynamic    = "dynamic"
	Meta       = "meta"
	Individual = "individual"

	FindTool    = "gitlab_find_action"
	ReadTool    = "gitlab_read_action"
	ExecuteTool = "gitlab_execute_action"
	GroupsTool  = "list_groups"
)

// Call says where an action and its parameters go in a tool call.
type Call struct {
	Tool            string `json:"tool"`
	Action          string `json:"action,omitempty"` // empty if the tool takes the parameters directly
	ParamsLocation  string `json:"params_location"`
	ConfirmLocation string `json:"confirm_location,omitempty"`
}

// CallOf returns how an action is called on a surface.
func CallOf(a *catalog.Action, surface string) Call {
	call := Call{Tool: a.Tool(), ParamsLocation: "arguments"}
	confirm := "confirm"
	switch {
	case surface == Dynamic:
		call = Call{Tool: ExecuteTool, Action: a.ID, ParamsLocation: "params"}
	case surface == Meta && !catalog.DomainNamed(a.Domain).Direct:
		call = Call{Tool: "gitlab_" + a.Domain, Action: a.Name, ParamsLocation: "params"}
		confirm = "params.confirm"
	}
	if CanDestroy(a) {
		call.ConfirmLocation = confirm
	}
	return call
}

// CanDestroy reports whether the action is destructive, always or with certain parameters.
func CanDestroy(a *catalog.Action) bool { return a.MayNeedConfirmation() }

// Entry is an action's line in the manifest.
type Entry struct {
	ID          string    `json:"id"`
	Kind        string    `json:"kind"`
	Tool        string    `json:"tool"`
	Action      string    `json:"action,omitempty"`
	Domain      string    `json:"domain"`
	Title       string    `json:"title"`
	Description string    `json:"description"`
	Tier        string    `json:"tier,omitempty"`
	DetailURI   string    `json:"detail_uri"`
	Destructive bool      `json:"destructive"`
	ReadOnly    bool      `json:"read_only"`
	Required    []Typed   `json:"required_params,omitempty"`
	AnyOf       [][]Typed `json:"required_params_any_of,omitempty"` // one of these groups is needed
}

// Typed is a parameter's name with its JSON type.
type Typed struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// EntryOf returns an action's line in a surface's manifest.
func EntryOf(a *catalog.Action, surface string) Entry {
	call := CallOf(a, surface)
	entry := Entry{
		ID:          call.Tool,
		Kind:        "visible_tool",
		Tool:        call.Tool,
		Action:      call.Action,
		Domain:      a.Domain,
		Title:       Title(a.ID),
		Description: a.Summary,
		Tier:        paidTier(a),
		Destructive: a.Effect == catalog.Destructive,
		ReadOnly:    a.Effect == catalog.Read,
	}
	if surface == Dynamic {
		entry.ID = a.ID
		entry.Kind = "dynamic_action"
	} else if call.Action != "" {
		entry.ID = call.Tool + "." + call.Action
		entry.Kind = "meta_action"
	}
	entry.DetailURI = "gitlab://tools/" + entry.ID
	for _, p := range a.Params() {
		if isRequired(&p) {
			entry.Required = append(entry.Required, typed(&p))
		}
	}
	entry.AnyOf = choices(a)
	return entry
}

// choices returns each way to pick one parameter from every set of which the action needs one.
func choices(a *catalog.Action) [][]Typed {
	if len(a.AnyOf) == 0 {
		return nil
	}
	groups := [][]Typed{nil}
	for _, set := range a.AnyOf {
		var longer [][]Typed
		for _, group := range groups {
			for _, name := range set {
				longer = append(longer, append(slices.Clip(group), typed(a.Params().Find(name))))
			}
		}
		groups = longer
	}
	return groups
}

func typed(p *catalog.Param) Typed {
	if p.Type == catalog.ID || p.Type == catalog.Path {
		return Typed{p.Name, "string|integer"}
	}
	return Typed{p.Name, jsonType(p)}
}

// Title spells an id or a tool's name for people: gitlab_merge_request becomes Merge Request.
func Title(name string) string {
	words := strings.Split(strings.TrimPrefix(catalog.SnakeCase(name), "gitlab_"), "_")
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, " ")
}

// Detail is all that is known of how to call an action.
type Detail struct {
	Entry
	Call     Call              `json:"call"`
	Schema   json.RawMessage   `json:"input_schema"`
	Aliases  []string          `json:"aliases,omitempty"`
	Usage    Usage             `json:"usage"`
	Needs    []string          `json:"needs,omitempty"` // the versions of GitLab that it or a parameter needs
	Hint     string            `json:"hint,omitempty"`
	Guidance map[string]string `json:"parameter_guidance,omitempty"`
	Related  []string          `json:"related_actions,omitempty"`
}

// Usage is an example of a tool call.
type Usage struct {
	Tool      string         `json:"tool"`
	Arguments map[string]any `json:"arguments"`
}

// DetailOf describes an action to a caller on that surface and tier, who can use the allowed actions.
func DetailOf(a *catalog.Action, surface string, tier catalog.Tier, allowed func(*catalog.Action) bool) Detail {
	d := Detail{Entry: EntryOf(a, surface), Call: CallOf(a, surface), Hint: Guidance(a), Guidance: map[string]string{}}
	d.Schema = explainedSchema(a, tier)
	d.Needs = a.Needs()
	if d.ID != a.ID {
		d.Aliases = []string{a.ID}
	}
	for _, alias := range a.Aliases {
		d.Aliases = append(d.Aliases, a.Domain+"."+alias.Name)
	}
	for _, p := range a.Params() {
		text := catalog.Explain(&p)
		if p.Aliases != nil {
			text = joinSentences(text, "Also taken as "+strings.Join(p.Aliases, ", "))
		}
		if text != "" && p.Tier <= tier && (p.Required || p.Common) {
			d.Guidance[p.Name] = text
		}
	}
	for _, next := range a.Next() {
		if allowed(next) {
			d.Related = append(d.Related, next.ID)
		}
	}
	d.Usage = Usage{d.Tool, examples(a.Params())}
	for _, set := range a.AnyOf {
		d.Usage.Arguments[set[0]] = example(a.Params().Find(set[0]))
	}
	if d.Action != "" {
		d.Usage.Arguments = map[string]any{"action": d.Action, "params": d.Usage.Arguments}
	}
	return d
}

// Guidance returns the row's hint and the rules that a plain schema cannot state.
func Guidance(a *catalog.Action) string {
	sentences := []string{a.Hint}
	for _, set := range a.AnyOf {
		sentences = append(sentences, "Needs at least one of "+strings.Join(set, ", ")+".")
	}
	risky := a.RiskyArguments()
	if risky != nil {
		sentences = append(sentences, "Needs confirmation with "+strings.Join(risky, " or ")+".")
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

func examples(params catalog.Params) map[string]any {
	values := map[string]any{}
	for _, p := range params {
		if p.Required {
			values[p.Name] = example(&p)
		}
	}
	return values
}

func example(p *catalog.Param) any {
	kind := jsonType(p)
	switch {
	case kind == "array":
		return []any{example(p.Item)}
	case kind == "object":
		return examples(p.Fields)
	case kind == "boolean":
		return true
	case p.Enum != nil && kind == "string":
		return p.Enum[0]
	case p.Enum != nil:
		return json.Number(p.Enum[0])
	case kind != "string":
		return 1
	case p.Names == catalog.Project:
		return "my-group/my-project"
	case p.Names == catalog.Group || p.Names == catalog.Namespace:
		return "my-group"
	case p.Type == catalog.Date || p.Type == catalog.Time:
		return "2030-01-31"
	}
	return strings.ToUpper(p.Name)
}
