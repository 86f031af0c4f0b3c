//go:build soak

package engine_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

// A restlessProject has issues that move and arrive while they are listed. It limits, fails and drops writes,
// and at one request it ends the call: by cancelling it, or by a signal, which ends every call that is running.
type restlessProject struct {
	mu        sync.Mutex
	random    *rand.Rand
	issues    []int        // newest first
	listed    map[int]bool // on any page that was sent
	writes    map[int]int  // that it took, by issue
	untilEnd  int          // requests
	end       context.CancelFunc
	faultRate int // one write in so many
}

func (p *restlessProject) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	p.mu.Lock()
	p.untilEnd--
	if p.untilEnd == 0 {
		p.end()
	}
	answer := p.list
	if r.Method == http.MethodPost {
		answer = p.write
	}
	handler := answer(r)
	p.mu.Unlock()
	handler(w, r)
}

func (p *restlessProject) list(r *http.Request) http.HandlerFunc {
	if p.random.IntN(20) == 0 {
		return gitlabtest.Answer(http.StatusTooManyRequests, `{}`, "Retry-After", "0")
	}
	page, _ := strconv.Atoi(r.URL.Query().Get("page"))
	size, _ := strconv.Atoi(r.URL.Query().Get("per_page"))
	start := min(max(page-1, 0)*size, len(p.issues))
	end := min(start+size, len(p.issues))
	var items, headers []string
	for _, iid := range p.issues[start:end] {
		p.listed[iid] = true
		const item = `{"id":%d,"iid":%[1]d,"project_id":%s,"references":{"full":"%[2]s#%[1]d"}}`
		items = append(items, fmt.Sprintf(item, iid, r.PathValue("project")))
	}
	if end < len(p.issues) {
		headers = []string{"X-Next-Page", strconv.Itoa(max(page, 1) + 1)}
	}
	if p.random.IntN(4) == 0 {
		p.issues = slices.Insert(p.issues, 0, len(p.issues)+1) // which pushes the last one shown onto the next page
	}
	return gitlabtest.Answer(http.StatusOK, "["+strings.Join(items, ",")+"]", headers...)
}

func (p *restlessProject) write(r *http.Request) http.HandlerFunc {
	iid, _ := strconv.Atoi(r.PathValue("iid"))
	fault := p.random.IntN(6 * p.faultRate)
	switch fault {
	case 0:
		return gitlabtest.Answer(http.StatusTooManyRequests, `{}`, "Retry-After", "60", "RateLimit-Remaining", "0")
	case 1:
		return gitlabtest.Answer(http.StatusTooManyRequests, `{}`, "Retry-After", "0")
	case 2:
		return gitlabtest.Answer(http.StatusForbidden, `{"message":"403 Forbidden"}`)
	}
	p.writes[iid]++
	switch fault {
	case 3:
		return gitlabtest.Answer(http.StatusBadGateway, `{"message":"502"}`)
	case 4:
		return func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	case 5:
		return func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	}
	return gitlabtest.Answer(http.StatusCreated, `{"id":1,"body":"Hello"}`)
}

// iidsOf reads targets that are given as references or as arguments.
func iidsOf(targets gjson.Result) (iids []int) {
	for _, target := range targets.Array() {
		number := cmp.Or(target.Get("issue_iid").String(), target.String())
		iid, _ := strconv.Atoi(number[strings.LastIndexByte(number, '#')+1:])
		iids = append(iids, iid)
	}
	return iids
}

// audit holds a call's outcomes against what the project took, and returns how many targets had each outcome.
func (p *restlessProject) audit(t *testing.T, targets map[int]bool, result gjson.Result) map[string]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	outcomes := result.Get("outcomes")
	notDone := map[string][]int{
		"failed":    iidsOf(outcomes.Get("failed.#.targets|@flatten")),
		"unknown":   iidsOf(outcomes.Get("unknown.#.targets|@flatten")),
		"not_tried": iidsOf(outcomes.Get("not_tried")),
	}
	counts := map[string]int{}
	outcomeOf := map[int]string{}
	for outcome, iids := range notDone {
		for _, iid := range iids {
			if outcomeOf[iid] != "" || !targets[iid] || outcome != "unknown" && p.writes[iid] > 0 {
				t.Errorf("issue %d is %s (and %q) after %d writes", iid, outcome, outcomeOf[iid], p.writes[iid])
			}
			outcomeOf[iid] = outcome
			counts[outcome]++
		}
	}
	for iid := range targets {
		if outcomeOf[iid] == "" {
			counts["done"]++
		}
		if p.writes[iid] > 1 || outcomeOf[iid] == "" && p.writes[iid] == 0 {
			t.Errorf("issue %d is %q, and was written %d times", iid, outcomeOf[iid], p.writes[iid])
		}
	}
	if counts["done"] != int(outcomes.Get("done").Int()) {
		t.Errorf("%d targets were done, but the outcomes are %.300s", counts["done"], outcomes.Raw)
	}
	return counts
}

var endSignals = []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP}

// endingOf returns how a project ends its call. Some send this process a real signal.
func endingOf(t *testing.T, id int, cancel context.CancelFunc) context.CancelFunc {
	const signalEvery = 20
	if id%signalEvery != 0 {
		return cancel
	}
	return func() {
		self, _ := os.FindProcess(os.Getpid())
		if err := self.Signal(endSignals[id%len(endSignals)]); err != nil {
			t.Error(err)
		}
	}
}

func TestSoakManyTargets(t *testing.T) {
	const calls, workers = 2000, 8
	signals := make(chan os.Signal, calls) // also keeps a signal between two calls from ending the test
	signal.Notify(signals, endSignals...)
	defer signal.Stop(signals)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	projects := make([]*restlessProject, calls+1)
	route := func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("project"))
		projects[id].ServeHTTP(w, r)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v4/projects/{project}/issues", route)
	mux.HandleFunc("POST /api/v4/projects/{project}/issues/{iid}/notes", route)
	mux.Handle("/", gitlabtest.Answer(http.StatusNotFound, `{"message":"404 Not Found"}`))
	server := httptest.NewServer(mux)
	defer server.Close()
	options := gitlab.Options{URL: server.URL, Backoff: time.Millisecond, Timeout: 300 * time.Millisecond}
	instance, err := gitlab.NewInstance(options)
	must(t, err)
	defer instance.HTTPClient().CloseIdleConnections()
	e := engine.New(instance, engine.Options{Rules: yolo.Rules, Hooks: gitlabtest.Hooks()})

	var mu sync.Mutex
	totals := map[string]int{}
	var running sync.WaitGroup
	for worker := range workers {
		running.Go(func() {
			for id := worker + 1; id <= calls; id += workers {
				counts := commentOnAll(t, e.Session(gitlab.StaticToken(gitlabtest.Token)), id, projects)
				mu.Lock()
				for outcome, count := range counts {
					totals[outcome] += count
				}
				mu.Unlock()
			}
		})
	}
	running.Wait()
	t.Logf("%d calls, %d signals: %v", calls, len(signals), totals)
	if len(signals) == 0 {
		t.Error("no signal arrived")
	}
	for _, outcome := range []string{"done", "failed", "unknown", "not_tried"} {
		if totals[outcome] < calls/20 {
			t.Errorf("too few targets were %s to judge", outcome)
		}
	}
}

// commentOnAll makes a project, and one call for all its issues: named one by one, or from their list.
func commentOnAll(t *testing.T, s *engine.Session, id int, projects []*restlessProject) map[string]int {
	ctx, cancel := signal.NotifyContext(t.Context(), endSignals...)
	defer cancel()
	random := rand.New(rand.NewPCG(uint64(id), 2))
	size := 2 + random.IntN(250)
	p := &restlessProject{
		random:    random,
		listed:    map[int]bool{},
		writes:    map[int]int{},
		untilEnd:  1 + random.IntN(3*size),
		end:       endingOf(t, id, cancel),
		faultRate: 5 + random.IntN(100),
	}
	targets := map[int]bool{}
	var named []string
	for iid := size; iid > 0; iid-- {
		p.issues = append(p.issues, iid)
		targets[iid] = true
		named = append(named, fmt.Sprintf(`{"issue_iid":%d}`, iid))
	}
	projects[id] = p
	each := "[" + strings.Join(named, ",") + "]"
	if id%2 == 0 {
		each = `{"from":"issue.list"}`
	}
	params := fmt.Appendf(nil, `{"project_id":%d,"body":"Hello","each":%s}`, id, each)
	result, err := s.Run(ctx, engine.Request{Action: "issue.note_create", Params: params})

	p.mu.Lock()
	written := len(p.writes)
	if id%2 == 0 { // an issue that arrived during the listing is a target if a page showed it
		maps.Copy(targets, p.listed)
	}
	p.mu.Unlock()
	if err != nil {
		if written > 0 || strings.Contains(err.Error(), "inside the server") {
			t.Errorf("project %d: after %d writes, no outcomes but: %v", id, written, err)
		}
		return map[string]int{"calls that sent no write": 1}
	}
	return p.audit(t, targets, gjson.Parse(result.Structured))
}
