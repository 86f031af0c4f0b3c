// Package receipt holds GitLab's answer to a write against what was sent. GitLab answers 2xx after it has dropped
// whatever the caller's role or tier does not allow. The package does no I/O.
package receipt

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// Write is one request and GitLab's answer to it.
type Write struct {
	Action *catalog.Action
	Args   jsonobj.Object // as they were sent
	Answer gjson.Result
	Tier   catalog.Tier // the highest that the caller is known to have
	// NameOf returns the name that the caller gave for an id, or "". It may be nil.
	NameOf func(kind catalog.Entity, id string) string
}

// A setting is one parameter of a write, with the field of the answer that tells what came of it.
type setting struct {
	param *catalog.Param
	sent  gjson.Result // null if it was cleared
	path  string       // of the field; empty if the answer has none
	got   gjson.Result
}

// Fields returns the paths of the answer's fields that the write set.
func (w Write) Fields() (paths []string) {
	for _, s := range w.settings() {
		if s.path != "" {
			paths = append(paths, s.path+nameWithin(s))
		}
	}
	return paths
}

// Differences says, for each parameter that GitLab did not apply as it was sent, what the answer has.
// A value that GitLab only respelled is no difference, and neither is one that its answer cannot tell.
func (w Write) Differences() (differences []string) {
	for _, s := range w.settings() {
		difference := w.compare(s)
		if difference != "" {
			differences = append(differences, difference)
		}
	}
	return differences
}

func (w Write) settings() (settings []setting) {
	// The answer to a deletion describes the object as it was.
	if !w.Answer.IsObject() || len(w.Action.Routes) > 0 && w.Action.Routes[0].Method() == http.MethodDelete {
		return nil
	}
	answer := w.Answer.Map()
	cleared := w.Args.Strings("clear")
	params := w.Action.Params()
	for i := range params {
		p := &params[i]
		given := w.Args.Has(p.Name) || slices.Contains(cleared, p.Name)
		renamed := w.Args.Has("new_" + p.Name) // it only found the object
		if !given || renamed || p.InPath || p.Local || p.Type == catalog.File {
			continue
		}
		s := setting{param: p, sent: w.Args.Get(p.Name)}
		s.path, s.got = fieldOf(answer, p.WireName())
		settings = append(settings, s)
	}
	return settings
}

func fieldOf(answer map[string]gjson.Result, param string) (path string, value gjson.Result) {
	for _, key := range answerKeys(param) {
		if value, has := answer[key]; has {
			return key, value
		}
	}
	setting := answer["properties"].Get(gjson.Escape(param)) // an integration's
	if setting.Exists() {
		return "properties." + param, setting
	}
	return "", gjson.Result{}
}

// answerKeys lists the keys under which answers repeat a parameter, likeliest first.
func answerKeys(param string) []string {
	switch param {
	case "state_event":
		return []string{"state"}
	case "add_labels", "remove_labels":
		return []string{"labels"}
	case "assignee_id":
		return []string{"assignees", "assignee"}
	case "remove_source_branch":
		return []string{"force_remove_source_branch"}
	case "admin":
		return []string{"is_admin"}
	case "protected_branch_ids":
		return []string{"protected_branches"}
	case "new_name":
		return []string{"name"}
	}
	if stem, ok := strings.CutSuffix(param, "_ids"); ok {
		return []string{param, stem + "s"}
	}
	if strings.HasSuffix(param, "_access_level") { // a protected branch has a list of them
		return []string{param, param + "s"}
	}
	return []string{param, strings.TrimSuffix(param, "_id"), strings.TrimSuffix(param, "_attributes")}
}

// nameWithin returns the end of the path to what people know an object by, for one that a parameter gave by its id.
func nameWithin(s setting) string {
	object := s.got
	if object.IsArray() {
		object = object.Get("0")
	}
	if !object.IsObject() || s.param.Element().Type == catalog.Object {
		return ""
	}
	for _, key := range [...]string{"username", "full_path", "title", "name", "access_level"} {
		if object.Get(key).Exists() {
			return "." + key
		}
	}
	return ""
}

func (w Write) compare(s setting) string {
	name := s.param.Name
	switch {
	case s.path == "":
		return w.unconfirmed(s)
	case isUntold(s, w.Answer):
		return ""
	case s.got.IsArray():
		return w.compareLists(s)
	case s.sent.IsObject():
		return compareAttributes(s)
	case same(s):
		return ""
	case isPrivate(s):
		return name + " does not have the value that was sent"
	}
	return fmt.Sprintf("%s is %s, not %s", s.path, shown(nameOf(s.got)), shown(w.named(s.param, wanted(s))))
}

// unconfirmed notes a paid field that the answer lacks, which is how an instance without the license answers.
func (w Write) unconfirmed(s setting) string {
	isScalar := s.param.Type != catalog.Array && s.param.Type != catalog.Object
	// Another namespace's plan says nothing of an issue's, whose answer has every field that its license covers.
	mayLack := s.param.Tier > w.Tier || s.param.Tier > catalog.Free && w.Answer.Get("iid").Exists()
	if !mayLack || !isScalar || isZero(s.sent) || !w.Answer.Get("web_url").Exists() {
		return ""
	}
	return fmt.Sprintf("the answer has no %s, which GitLab ignores below the %s tier", s.param.Name, s.param.Tier)
}

func (w Write) compareLists(s setting) string {
	if s.param.Element().Type == catalog.Object || s.param.Type == catalog.JSON {
		return ""
	}
	asked := map[string]bool{}
	answered := map[string]bool{}
	for _, item := range s.got.Array() {
		answered[keyOf(item, s.param)] = true
	}
	var missing, extra []string
	for _, item := range sentItems(s) {
		key := keyOf(item, s.param)
		asked[key] = true
		if !answered[key] {
			missing = append(missing, shown(w.named(s.param, item)))
		}
	}
	removes := s.param.Name == "remove_labels"
	replaces := w.Action.Updates() && !strings.HasPrefix(s.param.Name, "add_") && !w.changesLabelsTwice(s)
	for _, item := range s.got.Array() {
		wasAsked := asked[keyOf(item, s.param)]
		if removes && wasAsked || !removes && replaces && !wasAsked {
			extra = append(extra, shown(nameOf(item)))
		}
	}
	var problems []string
	if missing != nil && !removes && !w.changesLabelsTwice(s) {
		problems = append(problems, "lacks "+strings.Join(missing, ", "))
	}
	if extra != nil {
		problems = append(problems, "still has "+strings.Join(extra, ", "))
	}
	if problems == nil {
		return ""
	}
	return s.path + " " + strings.Join(problems, " and ")
}

// changesLabelsTwice tells a whole list of labels that the same write goes on to add to or take from.
func (w Write) changesLabelsTwice(s setting) bool {
	return s.param.Name == "labels" && (w.Args.Has("add_labels") || w.Args.Has("remove_labels"))
}

// compareAttributes looks into the objects that stand for a group of settings.
func compareAttributes(s setting) string {
	if !strings.HasSuffix(s.param.Name, "_attributes") {
		return ""
	}
	var differences []string
	for i := range s.param.Fields {
		field := &s.param.Fields[i]
		inner := setting{param: field, sent: s.sent.Get(field.Name), got: s.got.Get(field.Name)}
		if inner.sent.Exists() && inner.got.Exists() && inner.got.Type != gjson.JSON && !same(inner) {
			differences = append(differences,
				fmt.Sprintf("%s.%s is %s, not %s", s.path, field.Name, shown(inner.got), shown(inner.sent)))
		}
	}
	return strings.Join(differences, "; ")
}

// named puts the caller's name for an id in its place.
func (w Write) named(p *catalog.Param, value gjson.Result) gjson.Result {
	if w.NameOf == nil {
		return value
	}
	name := w.NameOf(p.Names, value.String())
	if name != "" {
		return gjson.Result{Type: gjson.String, Str: name}
	}
	return value
}
