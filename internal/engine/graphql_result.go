package engine

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
)

// plain writes a GraphQL value as the REST API would have: keys in snake_case, connections
// as lists, widgets as the item's own fields, and ids as the numbers that the next call takes.
func plain(value gjson.Result) gjson.Result {
	return gjson.Parse(string(appendPlain(make([]byte, 0, len(value.Raw)), "", value)))
}

func appendPlain(out []byte, key string, value gjson.Result) []byte {
	switch {
	case key == "displaySettings" || key == "default": // free JSON, whose keys are not the schema's
	case value.IsArray():
		out = append(out, '[')
		for _, item := range value.ForEach {
			if item.Type != gjson.Null { // null stands for what the caller may not see
				out = append(appendPlain(out, key, item), ',')
			}
		}
		return closed(out, ']')
	case value.IsObject():
		if nodes := value.Get("nodes"); nodes.IsArray() {
			return appendPlain(out, key, nodes)
		}
		return closed(appendFields(append(out, '{'), value), '}')
	case value.Type == gjson.String && (key == "id" || key == "iid" || key == "startLine"):
		id := value.Str[strings.LastIndexByte(value.Str, '/')+1:]
		if n, err := strconv.ParseUint(id, 10, 53); err == nil {
			return strconv.AppendUint(out, n, 10)
		}
		return gjson.AppendJSONString(out, id)
	}
	return append(out, value.Raw...)
}

func appendFields(out []byte, object gjson.Result) []byte {
	for key, value := range object.ForEach {
		switch name := catalog.SnakeCase(key.Str); name {
		case "widgets":
			for _, widget := range value.Array() {
				out = appendFields(out, widget)
			}
		default:
			if value.IsObject() && value.Get("pageInfo.hasNextPage").Bool() {
				out = append(gjson.AppendJSONString(out, "more_"+name), ":true,"...)
			}
			out = append(appendPlain(append(gjson.AppendJSONString(out, name), ':'), key.Str, value), ',')
		}
	}
	return out
}

func closed(out []byte, bracket byte) []byte {
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, bracket)
}
