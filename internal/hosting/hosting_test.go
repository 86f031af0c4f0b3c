package hosting_test

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gitlab-mcp/gitlab-mcp/internal/config"
	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/hosting"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/mcpserver"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

type replica struct {
	*mock
	root, mcp, gitlab, logFile string
	stop                       func() error
}

func start(t *testing.T, surface string, settings config.HTTP) *replica {
	m := &mock{hold: make(chan struct{})}
	upstream := httptest.NewServer(m)
	t.Cleanup(upstream.Close)
	r := &replica{mock: m, gitlab: upstream.URL, logFile: filepath.Join(t.TempDir(), "log")}
	r.serve(t, surface, hosting.Options{HTTP: settings})
	return r
}

// twin starts another server for the same GitLab.
func (r *replica) twin(t *testing.T, options hosting.Options) *replica {
	twin := new(*r)
	twin.serve(t, "dynamic", options)
	return twin
}

func (r *replica) serve(t *testing.T, surface string, options hosting.Options) {
	log, _ := os.Create(r.logFile)
	t.Cleanup(func() { log.Close() })
	options.Logger = slog.New(slog.NewJSONHandler(log, nil))
	monitor := hosting.NewMonitor(options.Logger)
	reach := gitlab.Options{URL: r.gitlab, Backoff: time.Millisecond, Observe: monitor.GitLab}
	instance, _ := gitlab.NewInstance(reach)
	endpoint := func(rules policy.Rules) hosting.Endpoint {
		e := engine.New(instance, engine.Options{Rules: rules, Hooks: gitlabtest.Hooks(), Observe: monitor.Action})
		server := mcpserver.New(e, mcpserver.Options{Surface: surface, StateKey: []byte(options.StateKey)})
		return hosting.Endpoint{Engine: e, Server: server}
	}
	options.Addr = "127.0.0.1:0"
	options.Monitor = monitor
	options.Full = endpoint(policy.Rules{})
	options.ReadOnly = endpoint(policy.Rules{ReadOnly: true})
	host, err := hosting.New(options)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := host.Listen()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- host.Serve(ctx, listener) }()
	r.root = "http://" + listener.Addr().String()
	r.mcp = r.root + "/mcp"
	r.stop = func() error {
		cancel()
		return <-done
	}
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Private-Token", string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func TestEveryProtocolOnEverySurface(t *testing.T) {
	params := map[string]any{"project_id": "42", "issue_iid": 2}
	for surface, call := range map[string]mcp.CallToolParams{
		"dynamic":    {Name: "gitlab_read_action", Arguments: map[string]any{"action": "issue.get", "params": params}},
		"meta":       {Name: "gitlab_issue", Arguments: map[string]any{"action": "get", "params": params}},
		"individual": {Name: "gitlab_issue_get", Arguments: params},
	} {
		r := start(t, surface, config.HTTP{})
		user := &http.Client{Transport: bearer("user-7")}
		for _, version := range mcp.SupportedProtocolVersions() {
			client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
			transport := &mcp.StreamableClientTransport{Endpoint: r.mcp, HTTPClient: user}
			session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
			if err != nil {
				t.Fatal(surface, version, err)
			}
			list, err := session.ListTools(t.Context(), nil)
			if err != nil || len(list.Tools) < 4 || version == "2026-07-28" && list.CacheScope != "private" {
				t.Errorf("%s %s: the list is wrong: %v", surface, version, err)
			}
			result, err := session.CallTool(t.Context(), new(call))
			if err != nil || !strings.Contains(jsonobj.Encode(result), "owner7") {
				t.Errorf("%s %s: %v %s", surface, version, err, jsonobj.Encode(result))
			}
			session.Close()
		}
		n := r.checks.Load()
		if n != 1 {
			t.Errorf("the credential was checked %d times", n)
		}
	}
}

func TestWhatTheSDKJudges(t *testing.T) {
	r := start(t, "dynamic", config.HTTP{})
	send(r.mcp, "user-1", "["+getIssue(2)+"]", "Mcp-Protocol-Version", "2025-03-26").is(t, 200, "owner1")
	send(r.mcp, "user-1", getIssue(2), "Mcp-Protocol-Version", "2026-07-28").is(t, 400)
	send(r.mcp, "user-1", getIssue(2), "Mcp-Protocol-Version", "1999-01-01").is(t, 400, "Unsupported protocol version")
	send(r.mcp, "user-1", getIssue(2), "Content-Type", "text/plain").is(t, 415)
	send(r.mcp, "user-1", `{"jsonrpc"`).is(t, 400, "malformed")
	send(r.mcp, "user-1", strings.Repeat("[", 1<<20)).is(t, 400)
}

func TestProgressMakesTheAnswerAStream(t *testing.T) {
	r := start(t, "dynamic", config.HTTP{})
	wait := toolCall("job.wait", `"job_id":1,"interval_seconds":1`, `,"_meta":{"progressToken":5}`)
	send(r.mcp, "user-1", wait).is(t, 200, "text/event-stream", `"progressToken":5`, "success")
}

func TestEachCredentialGetsItsOwn(t *testing.T) {
	crowd(t, start(t, "dynamic", config.HTTP{}).mcp, 1000)
	r := start(t, "individual", config.HTTP{})
	list := `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	send(r.mcp, "user-1", list).is(t, 200, "gitlab_issue_create")
	if strings.Contains(
		send(r.mcp, "reader-user-2", list).is(t, 200, "gitlab_issue_get").body,
		`"gitlab_issue_create"`,
	) {
		t.Error("a read-only token got another's list")
	}
}

func TestInitializeLeavesNothingBehind(t *testing.T) {
	r := start(t, "dynamic", config.HTTP{})
	heapAfter := func(calls int) uint64 {
		for range calls {
			a := send(r.mcp, "user-1", initialize).is(t, 200)
			if a.header.Get("Mcp-Session-Id") != "" {
				t.Fatal("a session was opened")
			}
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	before := heapAfter(10)
	after := heapAfter(10_000)
	if after > before+1<<20 {
		t.Errorf("the heap grew from %d to %d bytes", before, after)
	}
}

func TestAnyReplicaFinishesAConfirmation(t *testing.T) {
	one, two := start(t, "dynamic", config.HTTP{StateKey: "shared"}), start(t, "dynamic",
		config.HTTP{StateKey: "shared"})
	state := deleteAsking(one.mcp, "user-1", "").is(t, 200, "input_required").get("result.requestState")
	deleteAsking(two.mcp, "user-2", state).is(t, 200, "input_required")
	deleteAsking(start(t, "dynamic", config.HTTP{}).mcp, "user-1", state).is(t, 200, "input_required")
	deleteAsking(two.mcp, "user-1", state).is(t, 200, `"resultType":"complete"`)
	if _, deleted := two.writes.Load("/projects/42/repository/branches/old"); !deleted {
		t.Error("the branch was not deleted")
	}
	send(one.mcp, "user-1", toolCall("branch.delete", `"branch_name":"old"`, "")).is(t, 200, "confirm set to true")
}

func TestChallenges(t *testing.T) {
	r := start(t, "dynamic", config.HTTP{AuthMode: "oauth", PublicURL: "https://mcp.example.com/"})
	const metadata = "/.well-known/oauth-protected-resource"
	send(r.mcp, "", initialize).is(t, 401, `resource_metadata="https://mcp.example.com`+metadata+`/mcp"`, `scope="api"`)
	send(r.root+metadata+"/mcp", "", "").
		is(t, 200, `"resource":"https://mcp.example.com/mcp"`, `"authorization_servers":["`+r.gitlab+`"]`)
	send(r.root+metadata, "", "").is(t, 200, `"resource":"https://mcp.example.com"`)
	send(r.mcp, "wrong", initialize).is(t, 401, `error="invalid_token"`)
	send(r.mcp, "mcp-only", initialize).is(t, 403, `error="insufficient_scope"`, "pre-registered")

	send(r.root, "user-1", getIssue(2)).is(t, 200, "owner1")
	send(r.mcp, "user-1", toolCall("merge_request.approve", `"merge_request_iid":1`, "")).is(t, 200, `"isError":true`)

	r.down.Store(true)
	send(r.mcp, "user-2", initialize).is(t, 503, "Retry-After")
	r.down.Store(false)
	send(r.mcp, "user-2", initialize).is(t, 200)
	send(start(t, "dynamic", config.HTTP{AuthMode: "token"}).root+metadata, "", "").is(t, 404)
}

// The token must be remembered as good when the call begins, or it is refused before any call is made.
func TestATokenRevokedInMidCallGetsAChallenge(t *testing.T) {
	r := start(t, "dynamic", config.HTTP{})
	send(r.mcp, "user-1", getIssue(2)).is(t, 200, "owner1")
	r.revoked.Store("user-1", true)
	send(r.mcp, "user-1", getIssue(2)).is(t, 401, `error="invalid_token"`)
	n := r.rejectedCalls.Load()
	if n != 1 {
		t.Errorf("GitLab rejected %d calls; the token was to be found out by one", n)
	}
}

// A client answers a challenge by sending the same call again.
func TestATokenThatEndsAfterAWriteGetsTheOutcomeAndNoChallenge(t *testing.T) {
	upstream := gitlabtest.Sample(t, demo.Newest)
	var expired atomic.Bool
	upstream.Server.Fallback = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if expired.Load() {
			gitlabtest.Answer(http.StatusUnauthorized, `{"message":"401 Unauthorized"}`)(w, r)
			return
		}
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/notes") {
			expired.Store(true)
		}
		upstream.GitLab.ServeHTTP(w, r)
	})
	r := &replica{gitlab: upstream.Server.URL, logFile: filepath.Join(t.TempDir(), "log")}
	r.serve(t, "dynamic", hosting.Options{})
	review := toolCall("mr_review.submit", `"iid":1,"summary":"Fine","approve":true`, "")
	send(r.mcp, gitlabtest.Token, review).is(t, 200, `"isError":true`, "do not send again: summary")
	send(r.mcp, gitlabtest.Token, review).is(t, 401, `error="invalid_token"`)
}

func TestBadTokensAreNotPassedOn(t *testing.T) {
	r := start(t, "dynamic", config.HTTP{})
	send(r.mcp, "user-1", getIssue(2)).is(t, 200)
	for range 500 {
		send(r.mcp, "always-the-same", initialize).is(t, 401)
	}
	n := r.checks.Load()
	if n != 2 {
		t.Errorf("two tokens were checked %d times", n)
	}
	flood := func(forwardedFor func(int) string, limit int64) {
		r.checks.Store(0)
		began := time.Now()
		var all sync.WaitGroup
		for i := range 1000 {
			all.Go(func() { send(r.mcp, fmt.Sprint("bad", limit, i), initialize, "X-Forwarded-For", forwardedFor(i)) })
		}
		all.Wait()
		if r.checks.Load() > limit+5*int64(time.Since(began).Seconds()+1) {
			t.Errorf("%d of 1000 bad tokens reached GitLab", r.checks.Load())
		}
		send(r.mcp, "user-1", getIssue(2), "X-Forwarded-For", forwardedFor(0)).is(t, 200, "owner1")
	}
	flood(func(int) string { return "192.0.2.1" }, 20+64)
	send(r.mcp, "user-2", getIssue(2), "X-Forwarded-For", "192.0.2.2").is(t, 200, "owner2")
	flood(func(i int) string { return fmt.Sprintf("2001:db8::%x", i) }, 100+64)
}

func TestHostAndOrigin(t *testing.T) {
	r := start(t, "dynamic",
		config.HTTP{PublicURL: "https://mcp.example.com", TrustedOrigins: []string{"https://chat.example.com"}})
	send(r.mcp, "user-1", initialize, "Host", "other.example.com").is(t, 403, "PUBLIC_URL")
	send(r.mcp, "user-1", initialize, "Host", "mcp.example.com", "Origin", "https://mcp.example.com").is(t, 200)
	send(r.mcp, "user-1", initialize, "Origin", "https://other.example.com").is(t, 403, "TRUSTED_ORIGINS")
	send(r.mcp, "user-1", initialize, "Origin", "https://chat.example.com").
		is(t, 200, "Access-Control-Allow-Origin:[https://chat.example.com]")
	send(r.root+"/health", "", "", "Host", "gitlab-mcp.svc").is(t, 200)
	send(start(t, "dynamic", config.HTTP{}).mcp, "user-1", initialize, "Host", "mcp.example.com").is(t, 403)
}

func TestLimits(t *testing.T) {
	r := start(t, "dynamic", config.HTTP{RateLimitRPS: 0.001, RateLimitBurst: 2})
	send(r.mcp, "user-1", `"`+strings.Repeat("x", 4<<20)+`"`).is(t, 413, "4 MiB")
	send(r.mcp, "user-1", "").is(t, 405)
	send(r.mcp, "user-1", toolCall("project.upload", `"file":"hosting_test.go"`, "")).
		is(t, 200, `"isError":true`, "content_base64")
	send(r.mcp, "user-1", getIssue(2)).is(t, 429, "Retry-After")
	send(r.mcp, "user-2", getIssue(2)).is(t, 200)
}

func TestOneUserStarvesNobodyAndDrainingLosesNothing(t *testing.T) {
	r := start(t, "dynamic", config.HTTP{})
	var slow sync.WaitGroup
	for range 32 {
		slow.Go(func() { send(r.mcp, "user-1", getIssue(99)).is(t, 200, "owner1") })
	}
	eventually(t, "the slow calls reach GitLab", func() bool { return r.holding.Load() == 32 })
	send(r.mcp, "user-2", getIssue(2)).is(t, 200, "owner2")
	stopped := make(chan error)
	go func() { stopped <- r.stop() }()
	eventually(t, "the listener closes", func() bool { return send(r.root+"/health", "", "").status == 0 })
	close(r.hold)
	slow.Wait()
	if <-stopped != nil {
		t.Error("draining failed")
	}
}

func TestAWaitingCallIsDroppedOnlyIfItsClientLeaves(t *testing.T) {
	r := start(t, "dynamic", config.HTTP{})
	var slow sync.WaitGroup
	for range 40 {
		slow.Go(func() { send(r.mcp, "user-1", getIssue(99)).is(t, 200, "owner1") })
	}
	defer slow.Wait()
	defer close(r.hold)
	eventually(t, "the slow calls reach GitLab", func() bool { return r.holding.Load() == 32 })

	impatient := &http.Client{Transport: bearer("user-1"), Timeout: 100 * time.Millisecond}
	response, err := impatient.Post(r.mcp, "application/json", strings.NewReader(getIssue(2)))
	if err == nil {
		response.Body.Close()
		t.Fatal("the call did not wait")
	}
	eventually(t, "its place is given up", func() bool {
		return strings.Contains(send(r.root+"/metrics", "", "").body, `http_refusals_total{status="408"} 1`)
	})
}

func TestMetricsAndAudit(t *testing.T) {
	r := start(t, "dynamic", config.HTTP{})
	send(r.mcp, "user-1", getIssue(2))
	send(r.mcp, "user-1", strings.Replace(toolCall("issue.create", `"title":"Private words"`, ""), "42", "g/hidden", 1))
	metrics := send(r.root+"/metrics", "", "").is(t, 200, `gitlab_mcp_calls_total{action="issue.get",outcome="ok"} 1`,
		`gitlab_mcp_call_duration_seconds_bucket{action="issue.create",le="+Inf"} 1`,
		`gitlab_mcp_gitlab_request_duration_seconds_count{method="POST"} 1`)
	if strings.Contains(metrics.body, "owner1") || strings.Contains(metrics.body, "hidden") {
		t.Error("the metrics hold a user's data")
	}
	log, _ := os.ReadFile(r.logFile)
	answer{
		body: string(log),
	}.is(t, 0, `"msg":"write","user":"owner1","action":"issue.create","target":"project_id=g/hidden","outcome":"ok"`,
		"STATE_KEY")
	text := string(log)
	if strings.Count(text, `"write"`) != 1 || strings.Contains(text, "Private") ||
		strings.Contains(text, "user-1") {
		t.Errorf("the log says too much: %s", log)
	}
}

// certificate returns a file with a certificate for 127.0.0.1 and its key, and a server whose client trusts it.
func certificate(t *testing.T) (donor *httptest.Server, file string) {
	donor = httptest.NewUnstartedServer(nil)
	donor.EnableHTTP2 = true
	donor.StartTLS()
	t.Cleanup(donor.Close)
	key, _ := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	both := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})
	both = append(both, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	file = filepath.Join(t.TempDir(), "server.pem")
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}
	return donor, file
}

func TestTLS(t *testing.T) {
	donor, file := certificate(t)
	r := start(t, "dynamic", config.HTTP{TLSCert: file, TLSKey: file})
	response, err := donor.Client().Get(strings.Replace(r.root, "http", "https", 1) + "/health")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || response.ProtoMajor != 2 {
		t.Errorf("%s %s", response.Proto, response.Status)
	}
}
