//go:build soak

package mcpserver_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// These tests wait for seconds on the real clock.

func TestSubscribersHearOnlyOfWhatTheySee(t *testing.T) {
	t.Parallel()
	g := &watchedGitLab{GitLab: demo.New()}
	server, session := setup{gitlab: g}.server(t)
	connect := func(token, protocol string) (client, chan *mcp.ResourceUpdatedNotificationParams) {
		own := session.Engine().Session(gitlab.StaticToken(token))
		updates := make(chan *mcp.ResourceUpdatedNotificationParams, 100)
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			server.ServePost(w, r, body, own, func() bool { return false })
		}))
		t.Cleanup(web.Close)
		transport := &mcp.StreamableClientTransport{Endpoint: web.URL, DisableStandaloneSSE: true}
		subscriber := mcp.NewClient(&mcp.Implementation{Name: "test"}, new(hearing(updates)))
		c, err := subscriber.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { c.Close() })
		err = c.Subscribe(t.Context(), &mcp.SubscribeParams{URI: watchedIssue})
		if (err == nil) != (protocol == modern) {
			t.Fatalf("subscribing on %s: %v", protocol, err)
		}
		return client{c, t}, updates
	}
	connect("member", legacy) // has no session to be notified on
	_, overheard := connect("outsider", modern)
	member, heard := connect("member", modern)
	// Subscribe does not wait for the server, which must have read the issue for both before it changes.
	for deadline := time.Now().Add(time.Minute); g.polls.Load() < 3 && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	for _, title := range []string{"First", "Second"} {
		member.retitle(title)
		select {
		case <-heard:
		case <-time.After(time.Minute):
			t.Fatal("the member heard nothing")
		}
	}
	if len(overheard) > 0 {
		t.Error("the outsider heard of a change that it cannot see")
	}
}
