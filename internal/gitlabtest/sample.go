package gitlabtest

import (
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// SampleArgs returns arguments that bind: the least that the action needs or, with all, each of its own parameters.
// Ids are numbers and files come inline, so that no name is looked up. A required output_path or
// directory_path is relative, for a test that allows its working folder. Nothing is confirmed.
func SampleArgs(a *catalog.Action, all bool) jsonobj.Object {
	args := jsonobj.Object{}
	needed := leastNames(a)
	if a.Variant != "" {
		variant := a.Variants()[0]
		args.Set(a.Variant, variant)
		a = a.For(variant)
	}
	for _, p := range a.Params() {
		wanted := p.Required || slices.Contains(needed, p.Name) || all && !isTransferOption(&p) && !isAlternative(a, &p)
		switch {
		case !wanted || args.Has(p.Name):
		case p.Type == catalog.File:
			args.Set("content_base64", "c2FtcGxl")
			args.Set("filename", "sample.txt")
		default:
			args.Set(p.Name, sample(&p, all))
		}
	}
	if args.Has("output_path") {
		args.Set("overwrite", true)
	}
	return args
}

// leastNames returns the optional parameters without which no call is complete.
func leastNames(a *catalog.Action) (names []string) {
	if len(a.Routes) > 1 {
		names = a.Routes[len(a.Routes)-1].Placeholders()
	}
	for _, set := range a.AnyOf {
		if !slices.ContainsFunc(set, func(name string) bool { return slices.Contains(names, name) }) {
			names = append(names, set[0])
		}
	}
	return names
}

func isTransferOption(p *catalog.Param) bool {
	return p.Local && slices.Contains([]string{"content_base64", "filename", "output_path", "overwrite"}, p.Name)
}

// isAlternative tells the parameters that a hook refuses beside another.
func isAlternative(a *catalog.Action, p *catalog.Param) bool {
	if a.ID == "job.trace" {
		return p.Name == "tail" || p.Name == "diagnose"
	}
	namesPipeline := slices.Contains(a.Hooks, "find_pipeline") && !strings.HasSuffix(p.Name, "_seconds")
	return p.Local && (slices.Contains(a.Hooks, "place_comment") || namesPipeline)
}

func sample(p *catalog.Param, all bool) any {
	switch {
	case len(p.Enum) > 0 && p.Type == catalog.Int:
		return json.RawMessage(p.Enum[0])
	case len(p.Enum) > 0:
		return p.Enum[0]
	}
	switch p.Type {
	case catalog.Int, catalog.ID, catalog.GID:
		if strings.Contains(p.Name, "access_level") {
			const developer = 30
			return developer
		}
		return 1
	case catalog.Number:
		return 1.5
	case catalog.Bool:
		return true
	case catalog.Date:
		return "2026-01-02"
	case catalog.Time:
		return "2026-01-02T03:04:05Z"
	case catalog.Array:
		return []any{sample(p.Item, all)}
	case catalog.Object, catalog.JSON:
		object := map[string]any{}
		for i, field := range p.Fields {
			if all || field.Required || i == 0 {
				object[field.Name] = sample(&field, all)
			}
		}
		if len(object) == 0 {
			object["sample"] = "sample"
		}
		return object
	}
	if p.Names != catalog.NoEntity && p.Type != catalog.Path {
		return "1"
	}
	return "sample"
}

// SampleAnswer accepts any request, with an answer on which the hooks can carry a call with SampleArgs through.
func SampleAnswer(w http.ResponseWriter, r *http.Request) {
	body := `{"id":1,"iid":1,"title":"sample"}`
	if r.Method == http.MethodGet && slices.Contains([]string{"milestones", "diffs"}, path.Base(r.URL.Path)) {
		body = "[" + body + "]"
	}
	Answer(http.StatusOK, body)(w, r)
}
