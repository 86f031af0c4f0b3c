package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// These tests run every action of the catalog, and judge by what reaches the server.

type outcome struct {
	action *catalog.Action
	text   string // both result forms, or the error
	err    error
	sent   []gitlabtest.Request
}

func sweep(
	t *testing.T,
	server *gitlabtest.Server,
	s *engine.Session,
	request engine.Request,
	extra jsonobj.Object,
	check func(outcome),
) {
	t.Helper()
	for _, a := range catalog.All() {
		args := gitlabtest.SampleArgs(a, false)
		for name, value := range extra {
			if a.Options().Find(name) != nil {
				args[name] = value
			}
		}
		timeout := time.Minute
		if a.Name == "wait" {
			timeout = 50 * time.Millisecond // no sample answer ever finishes
		}
		ctx, cancel := context.WithTimeout(t.Context(), timeout)
		request.Action = a.ID
		request.Params = args.JSON()
		result, err := s.Run(ctx, request)
		cancel()
		o := outcome{action: a, err: err, text: fmt.Sprint(err), sent: server.Requests()}
		if err == nil {
			o.text = result.Markdown + result.Structured
			if !json.Valid([]byte(result.Structured)) {
				t.Errorf("%s: not JSON: %s", a.ID, result.Structured)
			}
		}
		if strings.Contains(o.text, "inside the server") {
			t.Errorf("%s: %s", a.ID, o.text)
		}
		check(o)
	}
}

// changes tells a write on the wire, without asking the catalog.
func changes(r gitlabtest.Request) bool {
	switch {
	case r.Path == "/api/graphql":
		return strings.HasPrefix(strings.TrimSpace(gjson.Get(r.Body, "query").Str), "mutation")
	case r.Method == http.MethodPost:
		reads := []string{"/markdown", "/ci/lint", "/glql", "/orbit/", "/search", "/get-latest-versions", "/verify"}
		return !slices.ContainsFunc(reads, func(read string) bool { return strings.Contains(r.Path, read) })
	}
	return r.Method != http.MethodGet && r.Method != http.MethodHead
}

func sampleServer(t *testing.T) *gitlabtest.Server {
	t.Chdir(t.TempDir())
	server := gitlabtest.New(t)
	server.Fallback = http.HandlerFunc(gitlabtest.SampleAnswer)
	return server
}

func TestSweepNoWriteWhenForbidden(t *testing.T) {
	for name, c := range map[string]struct {
		rules   policy.Rules
		request engine.Request
	}{
		"read-only":     {policy.Rules{ReadOnly: true, Yolo: true}, engine.Request{}},
		"safe mode":     {policy.Rules{SafeMode: true}, engine.Request{Confirmed: true}},
		"the read tool": {policy.Rules{Yolo: true}, engine.Request{ReadOnly: true}},
		"allow-list":    {policy.Rules{Yolo: true, Namespaces: []string{"elsewhere"}}, engine.Request{}},
	} {
		server := sampleServer(t)
		reads := 0
		sweep(t, server, server.Session(engine.Options{Rules: c.rules}).Session, c.request, nil, func(o outcome) {
			reads += len(o.sent)
			i := slices.IndexFunc(o.sent, changes)
			if i >= 0 && (c.rules.Namespaces == nil || !o.action.Is(catalog.Anywhere)) {
				t.Errorf("%s: %s sent %s", name, o.action.ID, o.sent[i])
			}
			for _, r := range o.sent {
				inside := strings.Count(r.Path, "/") > 2 &&
					(strings.HasPrefix(r.Path, "/projects/") || strings.HasPrefix(r.Path, "/groups/"))
				if c.rules.Namespaces != nil && inside {
					t.Errorf("%s: %s sent %s", name, o.action.ID, r)
				}
			}
		})
		if reads < 400 {
			t.Errorf("%s: only %d requests were made", name, reads)
		}
	}
}

func TestSweepNothingDestructiveWithoutConfirmation(t *testing.T) {
	server := sampleServer(t)
	asked := 0
	sweep(t, server, server.Session(engine.Options{}).Session, engine.Request{}, nil, func(o outcome) {
		if _, unconfirmed := errors.AsType[*engine.Unconfirmed](o.err); unconfirmed {
			asked++
		}
		for _, r := range o.sent {
			deletes := r.Method == http.MethodDelete &&
				!strings.Contains(r.Path, "/award_emoji/") // a reaction is no loss
			if deletes || strings.HasSuffix(r.Path, "/merge") ||
				strings.HasSuffix(r.Path, "/rotate") ||
				o.action.Effect == catalog.Destructive && changes(r) {
				t.Errorf("%s sent %s", o.action.ID, r)
			}
		}
	})
	if asked < 250 {
		t.Errorf("only %d actions asked", asked)
	}
}

func TestSweepNoWriteIsSentTwice(t *testing.T) {
	for name, fail := range map[string]http.HandlerFunc{
		"500":      gitlabtest.Answer(http.StatusInternalServerError, `{"message":"500"}`),
		"reset":    func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"time-out": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		server := sampleServer(t)
		writes := 0
		server.Fallback = gitlabtest.Recorded(func(w http.ResponseWriter, r *http.Request, sent gitlabtest.Request) {
			if changes(sent) {
				fail(w, r)
			} else {
				gitlabtest.SampleAnswer(w, r)
			}
		})
		options := gitlab.Options{URL: server.URL, Backoff: time.Microsecond}
		if name == "time-out" {
			options.Timeout = 4 * time.Millisecond
		}
		instance, err := gitlab.NewInstance(options)
		must(t, err)
		s := engine.New(instance, engine.Options{Rules: yolo.Rules, Hooks: gitlabtest.Hooks()}).
			Session(gitlab.StaticToken(gitlabtest.Token))
		s.Profile(t.Context())
		sweep(t, server, s, engine.Request{}, nil, func(o outcome) {
			seen := map[string]bool{}
			for _, r := range slices.DeleteFunc(o.sent, func(r gitlabtest.Request) bool { return !changes(r) }) {
				writes++
				// On a busy machine a request can arrive after its time-out, so those are judged by their total.
				again := seen[r.String()+r.Body]
				if name != "time-out" && (again || !strings.Contains(o.text, "whether")) {
					t.Errorf("%s: %s sent %s (again: %v) and said: %s", name, o.action.ID, r, again, o.text)
				}
				seen[r.String()+r.Body] = true
			}
		})
		isRead := func(a *catalog.Action) bool { return a.Effect == catalog.Read }
		maxWrites := len(slices.DeleteFunc(catalog.All(), isRead))
		if writes < 500 || writes > maxWrites {
			t.Errorf("%s: %d writes were sent for %d actions that write", name, writes, maxWrites)
		}
	}
}

func TestSweepNoPlantedSecretInAnyResult(t *testing.T) {
	const secrets = `"id":1,"iid":1,"token":"PLANTED","runners_token":"PLANTED","password":"PLANTED","secret":"PLANTED",
		"key":"K","value":"PLANTED","public_key":"PLANTED","sentry_dsn":"https://PLANTED@h/1",
		"import_url":"https://u:PLANTED@h/r.git","url":"https://u:PLANTED@h/",
		"title":"glpat-` + `PLANTEDabcdefgh","name":"` + gitlabtest.Token + `"`
	const object = `{` + secrets + `,"variables":[{` + secrets + `}],"properties":{` + secrets + `}}`
	choices := []jsonobj.Object{nil, {"fields": `["*"]`}, {"fields": `["value","variables.value","properties.token"]`}}
	for _, body := range []string{object, "[" + object + "]"} {
		for _, extra := range choices {
			server := sampleServer(t)
			masked := 0
			s := server.Session(yolo).Session
			server.Fallback = gitlabtest.Answer(http.StatusOK, body)
			sweep(t, server, s, engine.Request{}, extra, func(o outcome) {
				masked += min(strings.Count(o.text, "[masked:secret]"), 1)
				// A download is a file's content, and a new token cannot be had again.
				planted := strings.Contains(o.text, "PLANTED") && !o.action.Is(catalog.ShowsSecret|catalog.PlainValues)
				if (planted || strings.Contains(o.text, gitlabtest.Token)) && !o.action.Is(catalog.Download) {
					t.Errorf("%s %v: %.300s", o.action.ID, extra, o.text[max(strings.Index(o.text, "PLANTED")-100, 0):])
				}
			})
			if masked < 500 {
				t.Errorf("only %d results held a mask", masked)
			}
		}
	}
}

func TestSweepOddAnswersCauseNoPanic(t *testing.T) {
	const mistyped = `{"id":[],"iid":{},"title":7,"labels":"x","author":[null],"notes":[null,3],"diff":null,
		"content":5,"diff_refs":[],"commits":{},"data":{"a":[]}}`
	for _, body := range []string{
		``, `null`, `[]`, `{}`, `[null,7,"x",[]]`, `"x"`, `{"id":1,"title":"cut of`, mistyped, "[" + mistyped + "]",
		`{"data":null}`,
	} {
		server := sampleServer(t)
		s := server.Session(yolo).Session
		server.Fallback = gitlabtest.Answer(http.StatusOK, body)
		sweep(t, server, s, engine.Request{}, nil, func(o outcome) {
			a := o.action
			if o.err != nil && len(o.sent) == 1 && changes(o.sent[0]) && !a.Routes[0].IsGraphQL() {
				t.Errorf("%s: a write that got 200 with %q failed: %v", a.ID, body, o.err)
			}
		})
	}
}
