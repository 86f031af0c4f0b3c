package render

import (
	"github.com/tidwall/gjson"
)

// child takes the key as it is, where gjson's Get would read it as a query.
func child(object gjson.Result, name string) gjson.Result {
	if !object.IsObject() {
		return gjson.Result{}
	}
	return object.Get(gjson.Escape(name))
}
