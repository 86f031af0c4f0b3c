//go:build shared

package receipt_test

import (
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/bind"
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/receipt"
)

func TestRecordedWritesRaiseNoFalseAlarm(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(gitlabtest.Shared(t, "traffic"), "*.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var writes, fields int
	for _, file := range files {
		lines, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		gjson.ForEachLine(string(lines), func(exchange gjson.Result) bool {
			write, ok := recordedWrite(exchange)
			if !ok {
				return true
			}
			writes++
			fields += len(write.Fields())
			differences := write.Differences()
			// This recording's answer does lack a label that its request set.
			if differences != nil && differences[0] != `labels lacks "second-label"` {
				t.Errorf("%s: %s %s: %q", filepath.Base(file), write.Action.ID, write.Args.JSON(), differences)
			}
			return true
		})
	}
	t.Logf("%d writes, %d fields", writes, fields)
	if fields < 25 {
		t.Error("too few fields were compared")
	}
}

func recordedWrite(exchange gjson.Result) (receipt.Write, bool) {
	action, _ := catalog.Lookup(exchange.Get("action").Str)
	// Without the request's body, the recording's parameters are placeholders.
	if action == nil || exchange.Get("request_body").Type == gjson.Null ||
		action.Effect == catalog.Read || exchange.Get("status").Int() > 201 {
		return receipt.Write{}, false
	}
	options := bind.Options{Instance: &url.URL{Scheme: "https", Host: "gitlab.test"}}
	bound, err := bind.Bind(action, jsonobj.Of(exchange.Get("params")), options)
	return receipt.Write{Action: action, Args: bound.Args, Answer: exchange.Get("body")}, err == nil
}
