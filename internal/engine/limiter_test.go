package engine_test

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

func numbers(n int) string {
	list := make([]int, n)
	for i := range list {
		list[i] = i + 1
	}
	return jsonobj.Encode(list)
}

func TestNestedStepsShareEightRequestsInFlight(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	var mu sync.Mutex
	inFlight := 0
	peak := 0
	count := func(change int) {
		mu.Lock()
		defer mu.Unlock()
		inFlight += change
		peak = max(peak, inFlight)
	}
	list := newShelf(900)
	server.Fallback = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		count(1)
		time.Sleep(2 * time.Millisecond) // lets requests overlap
		count(-1)
		list.ServeHTTP(w, r)
	})
	result := s.Call("issue.list", `{"project_id":`+numbers(12)+`,"stats":"count"}`)
	if result.JSON.Get("rows.0.count").Int() != 12*900 || peak > 8 || peak < 2 {
		t.Errorf("%d requests at once: %s", peak, result.Structured)
	}
}

func TestACallEndsAtItsRequestBudgetWithWhatItHas(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	server.Fallback = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page := cmp.Or(r.FormValue("page"), "1")
		next := map[string]string{"1": "2", "2": "3"}[page]
		gitlabtest.Answer(http.StatusOK, `[{"id":`+page+`}]`, "X-Next-Page", next, "X-Total-Pages", "3")(w, r)
	})
	result := s.Call("issue.list", `{"project_id":`+numbers(1000)+`,"stats":"count"}`)
	accounted := result.JSON.Get("outcomes.done").Int() + result.JSON.Get("outcomes.not_tried.#").Int()
	sent := len(server.Requests())
	if sent != 2000 || accounted != 1000 || result.JSON.Get("scan.complete").Bool() {
		t.Errorf("%d requests, %d outcomes: %.600s", sent, accounted, result.Structured)
	}
}

func TestACallLeavesTheUserSomeOfTheirRateLimit(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	var remaining atomic.Int64
	remaining.Store(100)
	reset := strconv.FormatInt(time.Now().Add(time.Minute).Unix(), 10)
	server.Fallback = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		left := strconv.FormatInt(remaining.Add(-1), 10)
		headers := []string{"RateLimit-Limit", "200", "RateLimit-Remaining", left, "RateLimit-Reset", reset}
		gitlabtest.Answer(http.StatusOK, `{"id":1}`, headers...)(w, r)
	})
	result := s.Call("project.get", `{"project_id":`+numbers(300)+`}`)
	left := remaining.Load()
	if left < 20 || left > 40 || !strings.Contains(result.Markdown, "rate limit") {
		t.Errorf("%d requests are left: %.400s", left, result.Markdown)
	}
}

func TestTheRateLimitEndsByGitLabsClock(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	behind := time.Now().Add(-time.Hour)
	server.Fallback = gitlabtest.Answer(http.StatusOK, `{"id":1}`,
		"Date", behind.UTC().Format(http.TimeFormat),
		"RateLimit-Remaining", "1",
		"RateLimit-Reset", strconv.FormatInt(behind.Add(time.Minute).Unix(), 10))
	s.Call("project.get", `{"project_id":`+numbers(100)+`}`)
	sent := len(server.Requests())
	if sent > 8 {
		t.Errorf("%d requests", sent)
	}
}

func TestRetryAfterHoldsBackEveryStep(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	server.Fallback = gitlabtest.Answer(http.StatusTooManyRequests, `{"message":"slow down"}`, "Retry-After", "3600")
	result := s.Call("project.get", `{"project_id":`+numbers(100)+`}`)
	sent := len(server.Requests())
	if sent > 8 || result.JSON.Get("outcomes.not_tried.#").Int() != 100 {
		t.Errorf("%d requests: %s", sent, result.Structured)
	}
}

func TestAStepCannotExceedItsParentsEffect(t *testing.T) {
	server := gitlabtest.New(t)
	instance, err := gitlab.NewInstance(gitlab.Options{URL: server.URL})
	must(t, err)
	hooks := gitlabtest.Hooks()
	hooks["inbox"] = func(ctx context.Context, c *engine.Call) (*engine.Reply, error) {
		return c.Do(ctx, "issue.create", jsonobj.Object{}.With("project_id", 1).With("title", "t"))
	}
	options := engine.Options{Hooks: hooks, Rules: policy.Rules{Yolo: true}}
	session := engine.New(instance, options).Session(gitlab.StaticToken(gitlabtest.Token))
	_, err = session.Run(t.Context(), engine.Request{Action: "user.inbox"})
	if err == nil || !strings.Contains(err.Error(), "cannot run the write action issue.create") {
		t.Error(err)
	}
}

// Each call holds more than the pool and then wants more, which must not leave them all waiting.
func TestLargeAnswersQueueAndNoneIsLost(t *testing.T) {
	server, s := agreeable(t, engine.Options{})
	issue := `{"iid":2,"description":"` + strings.Repeat("long line\\n", 400_000) + `"}`
	server.Reply("GET /projects/1/issues/2", http.StatusOK, issue)
	var calls sync.WaitGroup
	for range 12 {
		calls.Go(func() {
			result, err := s.Try("issue.get", `{"project_id":1,"issue_iid":2}`)
			if err != nil || !result.Cut {
				t.Error(err)
			}
		})
	}
	calls.Wait()
}
