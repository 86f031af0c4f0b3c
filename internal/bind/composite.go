package bind

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// This file coerces lists and objects.

func (b *binder) list(p *catalog.Param, v gjson.Result) (string, error) {
	var items []string
	count := 0
	for item := range listItems(p, unwrapped(v)) {
		count++
		if count > maxLength(p) {
			return "", fmt.Errorf("has more than the limit of %d items", maxLength(p))
		}
		if joinsLabels(p.Name) && item.Type == gjson.String { // GitLab creates any label that it does not know
			if strings.HasPrefix(item.Str, `["`) {
				return "", fmt.Errorf("holds a list that is broken or inside another: %s", spelling.Quote(item.Str))
			}
			if name, reference := strings.CutPrefix(item.Str, "~"); reference {
				item = text(unquote(name))
			}
		}
		clean, err := b.coerce(p.Item, item)
		if err != nil {
			return "", fmt.Errorf("item %d %w", count, err)
		}
		if clean != "" {
			items = append(items, clean)
		}
	}
	if items == nil {
		return "", nil
	}
	return "[" + strings.Join(items, ",") + "]", nil
}

// listItems reads a list however it came: as one, as an object of keys and values, with commas, or as its only item.
func listItems(p *catalog.Param, v gjson.Result) iter.Seq[gjson.Result] {
	pairs := p.Item.Fields.Find("key") != nil && p.Item.Fields.Find("value") != nil
	return func(yield func(gjson.Result) bool) {
		switch {
		case v.IsArray():
			v.ForEach(func(_, item gjson.Result) bool { return yield(item) })
		case v.IsObject() && pairs && !v.Get("key").Exists():
			v.ForEach(func(key, value gjson.Result) bool {
				return yield(gjson.Parse(`{"key":` + key.Raw + `,"value":` + value.Raw + `}`))
			})
		case v.Type == gjson.String && p.Item.Type != catalog.Object:
			for word := range strings.SplitSeq(withoutBrackets(v.Str), ",") {
				if !yield(text(unquote(word))) {
					return
				}
			}
		default:
			yield(v)
		}
	}
}

// withoutBrackets opens a list that is not JSON, such as ['a', 'b'], and leaves a name such as [wip] alone.
func withoutBrackets(list string) string {
	list = strings.TrimSpace(list)
	inner, opens := strings.CutPrefix(list, "[")
	inner, closes := strings.CutSuffix(inner, "]")
	if opens && closes && strings.ContainsAny(inner, `',`) && !strings.Contains(inner, "[") {
		return inner
	}
	return list
}

func (b *binder) object(p *catalog.Param, v gjson.Result) (string, error) {
	if v.Type == gjson.String {
		inner, err := parseJSON(v.Str)
		if err != nil {
			return "", fmt.Errorf("must be an object, but %w", err)
		}
		v = inner
	}
	if !v.IsObject() {
		return "", fmt.Errorf("must be an object, not %s", spelling.Quote(v.Raw))
	}
	loose, err := members(v)
	if err != nil {
		return "", fmt.Errorf("is a bad object: %w", err)
	}
	if p.Fields == nil {
		return v.Raw, nil
	}
	clean, err := b.fields(p.Fields, loose)
	if err != nil || len(clean) == 0 {
		return "", err
	}
	for _, field := range p.Fields {
		if field.Required && !clean.Has(field.Name) {
			return "", fmt.Errorf("lacks the required field %s %s", field.Name, listOfFields(p.Fields))
		}
	}
	return string(clean.JSON()), nil
}

func (b *binder) fields(fields catalog.Params, loose jsonobj.Object) (jsonobj.Object, error) {
	clean := jsonobj.Object{}
	for _, name := range slices.Sorted(maps.Keys(loose)) {
		field := b.field(fields, name)
		if field == nil {
			return nil, fmt.Errorf("has an %s %s", unknown(name, fields), listOfFields(fields))
		}
		value, err := b.coerce(field, loose.Get(name))
		if err == nil && value != "" && clean.Has(field.Name) {
			err = errors.New("is given twice")
		}
		if err != nil {
			return nil, fmt.Errorf("field %s %w", field.Name, err)
		}
		if value != "" {
			clean[field.Name] = value
		}
	}
	return clean, nil
}

func (b *binder) field(fields catalog.Params, name string) *catalog.Param {
	p := fields.Find(name)
	if p != nil || b.NoAliases {
		return p
	}
	name = catalog.SnakeCase(name)
	for _, guess := range append([]string{name}, guesses(name)...) {
		p := fields.Find(guess)
		if p != nil {
			return p
		}
	}
	return nil
}

func listOfFields(fields catalog.Params) string {
	return "(its fields: " + strings.Join(namesOf(fields), ", ") + ")"
}

func namesOf(params catalog.Params) []string {
	names := make([]string, len(params))
	for i := range params {
		names[i] = params[i].Name
	}
	return names
}
