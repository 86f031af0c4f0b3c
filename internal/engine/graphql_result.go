package engine

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// plain writes a GraphQL value as the REST API would have: keys in snake_case, connections
// as lists, widgets as the item's own fields, and ids as the numbers that the next call takes.
func (s *step) plain(value gjson.Result) gjson.Result {
	return gjson.Parse(string(s.appendPlain(make([]byte, 0, len(value.Raw)), "", value)))
}

func (s *step) appendPlain(out []byte, key string, value gjson.Result) []byte {
	switch {
	case key == "displaySettings" || key == "default": // free JSON, whose keys are not the schema's
	case value.IsArray():
		out = append(out, '[')
		for _, item := range value.ForEach {
			if item.Type != gjson.Null && !s.foreign(key, item) { // null stands for what the caller may not see
				out = append(s.appendPlain(out, key, item), ',')
			}
		}
		return closed(out, ']')
	case value.IsObject():
		nodes := value.Get("nodes")
		if nodes.IsArray() {
			return s.appendPlain(out, key, nodes)
		}
		return closed(s.appendFields(append(out, '{'), value), '}')
	case value.Type == gjson.String && (key == "id" || key == "iid" || key == "startLine"):
		id := value.Str[strings.LastIndexByte(value.Str, '/')+1:]
		const exactInJSON = 53 // bits
		n, err := strconv.ParseUint(id, 10, exactInJSON)
		if err == nil {
			return strconv.AppendUint(out, n, 10)
		}
		return gjson.AppendJSONString(out, id)
	}
	return append(out, value.Raw...)
}

func (s *step) appendFields(out []byte, object gjson.Result) []byte {
	for key, value := range object.ForEach {
		switch name := catalog.SnakeCase(key.Str); {
		case s.foreign(key.Str, value):
		case name == "widgets":
			for _, widget := range value.Array() {
				out = s.appendFields(out, widget)
			}
		default:
			if value.IsObject() && value.Get("pageInfo.hasNextPage").Bool() {
				out = append(gjson.AppendJSONString(out, "more_"+name), ":true,"...)
			}
			out = append(s.appendPlain(append(gjson.AppendJSONString(out, name), ':'), key.Str, value), ',')
		}
	}
	return out
}

// foreign reports whether a work item's relative lies outside the allowed namespaces.
func (s *step) foreign(key string, relative gjson.Result) bool {
	if len(s.engine.rules.Namespaces) == 0 || key != "parent" && key != "children" && key != "linkedItems" {
		return false
	}
	path := relative.Get("[namespace.fullPath,workItem.namespace.fullPath].0")
	if !path.Exists() || s.engine.rules.Allows(path.Str) {
		return false
	}
	s.notice("Related items outside the allowed namespaces are left out.")
	return true
}

func closed(out []byte, bracket byte) []byte {
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, bracket)
}
