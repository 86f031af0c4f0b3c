package mcpserver_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/library"
)

const watchedIssue = "gitlab://project/42/issue/1"

// watchedGitLab counts the reads of the watched issue, and shows the token "outsider" another one in its place.
type watchedGitLab struct {
	*demo.GitLab
	polls atomic.Int32
	down  atomic.Bool
}

func (g *watchedGitLab) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/issues/1") {
		g.polls.Add(1)
		if g.down.Load() {
			return nil, io.ErrUnexpectedEOF
		}
		if strings.Contains(fmt.Sprint(r.Header), "outsider") {
			r = httptest.NewRequest(r.Method, demo.URL+"/api/v4/projects/42/issues/2", nil)
		}
	}
	return g.GitLab.RoundTrip(r)
}

func (c client) retitle(title string) {
	c.call("gitlab_execute_action",
		`{"action":"issue.update","params":{"project_id":42,"issue_iid":1,"title":"`+title+`"}}`)
}

func hearing(updates chan<- *mcp.ResourceUpdatedNotificationParams) mcp.ClientOptions {
	return mcp.ClientOptions{
		ResourceUpdatedHandler: func(_ context.Context, r *mcp.ResourceUpdatedNotificationRequest) {
			updates <- r.Params
		},
	}
}

func TestSubscriptions(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		synctest.Test(t, func(t *testing.T) {
			g := &watchedGitLab{GitLab: demo.New()}
			updates := make(chan *mcp.ResourceUpdatedNotificationParams, 100)
			c := setup{protocol: protocol, gitlab: g, client: hearing(updates)}.connect(t)
			after := func(what string, wantUpdates int, maxPolls int32) {
				t.Helper()
				synctest.Wait()
				g.polls.Store(0)
				time.Sleep(10 * time.Minute)
				if len(updates) != wantUpdates || g.polls.Load() > maxPolls {
					t.Fatalf(
						"after %s: %d updates and %d polls, want %d and at most %d",
						what,
						len(updates),
						g.polls.Load(),
						wantUpdates,
						maxPolls,
					)
				}
				for range wantUpdates {
					update := <-updates
					if update.URI != watchedIssue ||
						(update.Meta[mcp.MetaKeySubscriptionID] != nil) != (protocol == modern) {
						t.Errorf("after %s: %+v", what, update)
					}
				}
			}
			subscribe := func() {
				if err := c.Subscribe(t.Context(), &mcp.SubscribeParams{URI: watchedIssue}); err != nil {
					t.Fatal(err)
				}
			}
			subscribe()
			subscribe()
			after("no change", 0, 20)
			c.retitle("Changed")
			after("a change", 1, 20)
			g.down.Store(true)
			after("an outage", 0, 60)
			g.down.Store(false)
			if err := c.Unsubscribe(t.Context(), &mcp.UnsubscribeParams{URI: watchedIssue}); err != nil {
				t.Fatal(err)
			}
			c.retitle("Changed again")
			after("unsubscribing", 0, 0)
			subscribe()
			synctest.Wait()
			c.call("gitlab_execute_action",
				`{"action":"issue.delete","params":{"project_id":42,"issue_iid":1},"confirm":true}`)
			after("deletion", 1, 20)
			c.Close()
			after("the session's end", 0, 0)
		})
	})
}

func TestSubscriptionLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := setup{}.connect(t)
		job := func(i int) string { return fmt.Sprint("gitlab://project/42/job/", 1001+i) }
		subscribe := func(uri, want string) {
			t.Helper()
			err := c.Subscribe(t.Context(), &mcp.SubscribeParams{URI: uri})
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s: got %v, want %s", uri, err, want)
			}
		}
		subscribe("gitlab://project/42/issues", "takes no subscriptions")
		subscribe("gitlab://project/42/issue/99", "not found")
		for i := range library.MaxWatches {
			subscribe(job(i/3*5+i%3), "<nil>") // each pipeline has three jobs, a trigger and a child's job
		}
		subscribe(watchedIssue, "end one first")
		if err := c.Unsubscribe(t.Context(), &mcp.UnsubscribeParams{URI: job(0)}); err != nil {
			t.Fatal(err)
		}
		synctest.Wait()
		subscribe(watchedIssue, "<nil>")
	})
}
