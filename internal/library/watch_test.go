package library_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/library"
)

func engineOn(t *testing.T, transport http.RoundTripper) *engine.Engine {
	t.Helper()
	instance, err := gitlab.NewInstance(gitlab.Options{URL: demo.URL, Transport: transport})
	if err != nil {
		t.Fatal(err)
	}
	return engine.New(instance, engine.Options{Hooks: gitlabtest.Hooks()})
}

func TestAReplyPastTheSizeCutNotifies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const uri = "gitlab://project/42/mr/1/discussions"
		s := engineOn(t, demo.New()).Session(gitlab.StaticToken(demo.Token))
		post := func(action, params string) gjson.Result {
			params = `{"project_id":42,"merge_request_iid":1,` + params + `}`
			result, err := s.Run(t.Context(), engine.Request{Action: action, Params: []byte(params)})
			if err != nil {
				t.Fatal(err)
			}
			return gjson.Parse(result.Structured)
		}
		var lastThread string
		for i := range 30 {
			body := fmt.Sprintf(`"body":"%d %s"`, i, strings.Repeat("long ", 500))
			lastThread = post("mr_review.discussion_create", body).Get("id").Str
		}
		var changes atomic.Int32
		var watcher library.Watcher
		if err := watcher.Watch(t.Context(), s, uri, func() { changes.Add(1) }); err != nil {
			t.Fatal(err)
		}
		time.Sleep(library.MaxPoll)
		if changes.Load() != 0 {
			t.Fatal("notified without a change")
		}

		post("mr_review.discussion_reply", `"discussion_id":"`+lastThread+`","body":"A late reply"`)
		content, err := library.Read(t.Context(), s, uri)
		if err != nil || strings.Contains(content.Text, "A late reply") {
			t.Fatalf("the reply is not past the cut, or: %v", err)
		}
		time.Sleep(2 * library.MaxPoll)
		if changes.Load() != 1 {
			t.Errorf("%d notifications, want 1", changes.Load())
		}
	})
}

// nameless is a GitLab whose tokens may read neither their user nor themselves.
type nameless struct{ *demo.GitLab }

func (g nameless) RoundTrip(r *http.Request) (*http.Response, error) {
	if !strings.HasSuffix(r.URL.Path, "/user") && !strings.HasSuffix(r.URL.Path, "/self") {
		return g.GitLab.RoundTrip(r)
	}
	refusal := httptest.NewRecorder()
	gitlabtest.Answer(http.StatusForbidden, `{"error":"insufficient_granular_scope"}`)(refusal, r)
	return refusal.Result(), nil
}

func TestTokensWithoutAUserHaveALimitEach(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		e := engineOn(t, nameless{demo.New()})
		var watcher library.Watcher
		watch := func(token string) error {
			return watcher.Watch(ctx, e.Session(gitlab.StaticToken(token)), "gitlab://project/42/issue/1", func() {})
		}
		for range library.MaxWatches {
			if err := watch("first-token"); err != nil {
				t.Fatal(err)
			}
		}
		if watch("first-token") == nil {
			t.Error("a new session of the same token passed the limit")
		}
		if err := watch("second-token"); err != nil {
			t.Errorf("another token is held to the first one's limit: %v", err)
		}
	})
}
