//go:build soak

package engine_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

// faultyGitLab reads from the demo, counts each write that it takes, and spoils a fifth of its answers.
type faultyGitLab struct {
	reads            http.Handler
	taken            []atomic.Int32 // by the number in the write's body
	requests, faults atomic.Int64
}

func (g *faultyGitLab) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n := g.requests.Add(1)
	fault := rand.New(rand.NewPCG(uint64(n), 1)).IntN(35)
	if r.Method != http.MethodGet && fault != 0 {
		body, _ := io.ReadAll(r.Body)
		g.taken[gjson.GetBytes(body, "@values.0").Int()].Add(1)
	}
	if fault < 7 {
		g.faults.Add(1)
	}
	switch {
	case fault == 0:
		gitlabtest.Answer(http.StatusTooManyRequests, `{}`)(w, r)
	case fault == 1:
		gitlabtest.Answer(http.StatusInternalServerError, `{"message":"500"}`)(w, r)
	case fault == 2:
		gitlabtest.Answer(http.StatusBadGateway, `<html>proxy</html>`, "Content-Type", "text/html")(w, r)
	case fault == 3:
		panic(http.ErrAbortHandler)
	case fault == 4:
		gitlabtest.Answer(http.StatusOK, `{"iid":`, "Content-Length", "500")(w, r)
	case fault == 5:
		gitlabtest.Answer(http.StatusOK, `[null,{"iid":[]}]`)(w, r)
	case fault == 6:
		<-r.Context().Done()
	case r.Method == http.MethodGet:
		g.reads.ServeHTTP(w, r)
	default:
		gitlabtest.Answer(http.StatusCreated, `{"iid":1}`)(w, r)
	}
}

func TestSoak(t *testing.T) {
	const calls, workers = 100_000, 32
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	mock := &faultyGitLab{reads: demo.New(), taken: make([]atomic.Int32, calls)}
	server := httptest.NewServer(mock)
	defer server.Close()
	options := gitlab.Options{URL: server.URL, Backoff: time.Millisecond, Timeout: 150 * time.Millisecond}
	instance, err := gitlab.NewInstance(options)
	must(t, err)
	defer instance.HTTPClient().CloseIdleConnections()
	s := engine.New(instance, engine.Options{Hooks: gitlabtest.Hooks()}).Session(gitlab.StaticToken(demo.Token))
	mix := [][2]string{
		{"issue.get", `"iid":1`},
		{"issue.list", `"max_items":50`},
		{"merge_request.list", `"fields":["*"]`},
		{"branch.list", `"page":1`},
		{"repository.file_get", `"path":"README.md"`},
		{"pipeline.diagnose", `"ref":"main"`},
		{"issue.get", `"iid":"x"`},
		{"issue.create", `"title":"#"`},
		{"issue.update", `"iid":1,"title":"#"`},
		{"issue.note_create", `"iid":1,"body":"#"`},
	}
	var next, failed atomic.Int64
	runUpTo := func(end int64) (heap uint64) {
		var running sync.WaitGroup
		for range workers {
			running.Go(func() {
				for n := next.Add(1) - 1; n < end; n = next.Add(1) - 1 {
					call := mix[n%int64(len(mix))]
					timeout := time.Minute
					if n%97 == 0 {
						timeout = 200 * time.Microsecond // the client cancels
					}
					ctx, cancel := context.WithTimeout(t.Context(), timeout)
					params := `{"project_id":42,` + strings.Replace(call[1], "#", fmt.Sprint(n), 1) + `}`
					_, err := s.Run(ctx, engine.Request{Action: call[0], Params: []byte(params)})
					cancel()
					if err != nil {
						failed.Add(1)
						if strings.Contains(err.Error(), "inside the server") {
							t.Error(err)
						}
					}
				}
			})
		}
		running.Wait()
		next.Store(end)
		runtime.GC()
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return memory.HeapAlloc
	}
	early := runUpTo(calls / 5)
	late := runUpTo(calls)
	writes := 0
	for n := range mock.taken {
		writes += int(mock.taken[n].Load())
		if mock.taken[n].Load() > 1 {
			t.Errorf("write %d was taken %d times", n, mock.taken[n].Load())
		}
	}
	t.Logf("%d calls (%d failed), %d requests (%d spoiled), %d writes; heap %d KiB after a fifth, %d KiB at the end",
		calls, failed.Load(), mock.requests.Load(), mock.faults.Load(), writes, early>>10, late>>10)
	if writes < calls/4 || late > early+2<<20 {
		t.Error("too few writes were made, or the heap grew")
	}
}
