package bind

import (
	"encoding/base64"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// This file reads the query of a web URL: a list's filters, and the item open in its side panel.

// takeFilters applies the filters of a list's page. The caller's own arguments win over them.
func (b *binder) takeFilters(query url.Values) {
	var skipped []string
	negated := jsonobj.Object{}
	for _, key := range slices.Sorted(maps.Keys(query)) {
		values := slices.DeleteFunc(query[key], func(value string) bool { return value == "" })
		name := strings.TrimSuffix(key, "[]")
		inner, isNegated := strings.CutPrefix(name, "not[")
		applied := true
		switch {
		case len(values) == 0 || isNoFilter(name, values[0]):
		case name == "sort":
			applied = b.takeOrder(values[0])
		case isNegated:
			applied = b.addNegated(negated, strings.TrimSuffix(inner, "]"), values)
		default:
			p, value := b.filterIn(b.Action.Params(), name, values)
			applied = p != nil
			if applied && !b.Args.Has(p.Name) {
				b.Args[p.Name] = value
			}
		}
		if !applied {
			skipped = append(skipped, spelling.Quote(name))
		}
	}
	if len(negated) > 0 {
		b.Args["not"] = string(negated.Merged(jsonobj.Of(b.Args.Get("not"))).JSON())
	}
	if skipped != nil {
		b.notice("This is not the same list as the page's: this action cannot apply the URL's %s.",
			strings.Join(skipped[:min(len(skipped), maxProblems)], ", "))
	}
}

// isNoFilter tells the keys that leave a page's items as they are.
func isNoFilter(name, value string) bool {
	switch name {
	case "first_page_size", "last_page_size", "ref_type", "show", "utf8":
		return true
	case "scope":
		return value == "all"
	}
	return strings.HasPrefix(name, "utm_")
}

// filterIn returns the parameter that a page's filter stands for with its value as JSON, or nil if none takes it.
func (b *binder) filterIn(params catalog.Params, name string, values []string) (*catalog.Param, string) {
	candidates := []string{name, name + "s"}
	switch name {
	case "label_name":
		candidates = []string{"labels", "label_name"}
	case "milestone_title":
		candidates = []string{"milestone", "milestone_title"}
		timebox := catalog.SnakeCase(values[0])
		if timebox == "upcoming" || timebox == "started" {
			candidates = []string{"milestone_id"}
		}
	case "type":
		candidates = []string{"issue_type", "types", "type"}
	}
	for _, candidate := range candidates {
		p := params.Find(candidate)
		if p == nil || p.InPath || p.Local || p.Required {
			continue
		}
		value, err := b.coerce(p, gjson.Parse(jsonobj.Encode(values)))
		if err == nil && value != "" {
			return p, value
		}
	}
	return nil, ""
}

func (b *binder) addNegated(negated jsonobj.Object, name string, values []string) bool {
	not := b.Action.Params().Find("not")
	if not == nil {
		return false
	}
	field, value := b.filterIn(not.Fields, name, values)
	if field != nil {
		negated[field.Name] = value
	}
	return field != nil
}

// takeOrder splits a page's one word for its order, such as updated_desc, into order_by and sort.
func (b *binder) takeOrder(order string) bool {
	if b.Args.Has("order_by") || b.Args.Has("sort") {
		return true
	}
	key := strings.ToLower(order)
	direction := "asc"
	switch {
	case key == "created_date" || key == "popularity" || strings.HasSuffix(key, "_desc"):
		direction = "desc"
	case key == "milestone":
		key = "milestone_due"
	}
	key = strings.TrimSuffix(strings.TrimSuffix(key, "_asc"), "_desc")
	if key == "created_date" {
		key = "created_at"
	}
	orderBy, keyValue := b.filterIn(b.Action.Params(), "order_by", []string{key})
	sort, directionValue := b.filterIn(b.Action.Params(), "sort", []string{direction})
	if orderBy == nil || sort == nil {
		return false
	}
	b.Args[orderBy.Name] = keyValue
	b.Args[sort.Name] = directionValue
	return true
}

// panelParts reads the show parameter of a list or board: base64 of {"iid", "full_path", "id"}.
func panelParts(show, pageNamespace string) ([]urlPart, error) {
	encoded := strings.NewReplacer(" ", "+", "-", "+", "_", "/", "=", "").Replace(show)
	decoded, err := base64.RawStdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, errNoPanelItem
	}
	item, err := parseJSON(string(decoded))
	iid := item.Get("iid").String()
	namespace := item.Get("full_path").Str
	if err != nil || !IsDigits(iid) || namespace == "" {
		return nil, errNoPanelItem
	}
	// A group's page lists its projects' items too; what lives in the group itself is an epic.
	if strings.EqualFold("groups/"+namespace, pageNamespace) {
		return append(namespaceParts(pageNamespace, true), pageParts("epics/"+iid)...), nil
	}
	return append(namespaceParts(namespace, true), pageParts("work_items/"+iid)...), nil
}

var errNoPanelItem = errors.New("has a show parameter that names no item; copy the item's own link")
