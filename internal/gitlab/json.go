package gitlab

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
)

// Get reads one JSON answer.
func (c *Client) Get(ctx context.Context, path string, query url.Values) (gjson.Result, error) {
	response, err := c.Do(ctx, &Request{Method: http.MethodGet, Path: path, Query: query})
	if err != nil {
		return gjson.Result{}, err
	}
	return response.JSON()
}

// JSON returns the body once it is known to be valid. An empty body is a value that does not exist.
func (r *Response) JSON() (gjson.Result, error) {
	body := strings.TrimSpace(r.Body)
	if body != "" && !isValidJSON(body) {
		return gjson.Result{}, errors.New(
			"GitLab's answer is not valid JSON; it may have been cut off on the way, so try again",
		)
	}
	return gjson.Parse(body), nil
}

// isValidJSON prefers gjson, which is faster but recurses. What could nest without end goes to the
// library that bounds the depth.
func isValidJSON(text string) bool {
	const safeNesting = 10000
	if len(text) > safeNesting && strings.Count(text, "[")+strings.Count(text, "{") > safeNesting {
		return json.Valid([]byte(text))
	}
	return gjson.Valid(text)
}
