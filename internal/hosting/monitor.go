package hosting

import (
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// Monitor keeps the metrics, which hold no user's data, and writes the audit log, which holds no content.
type Monitor struct {
	set   *metrics.Set
	audit *slog.Logger
}

// NewMonitor returns a monitor that writes one line to audit for each write.
func NewMonitor(audit *slog.Logger) *Monitor {
	metrics.ExposeMetadata(true)
	return &Monitor{metrics.NewSet(), audit}
}

// Action is for engine.Options.Observe.
func (m *Monitor) Action(e engine.Event) {
	id := e.Action.ID
	outcome := outcomeOf(e)
	m.count(`calls_total{action="` + id + `",outcome="` + outcome + `"}`)
	m.time(`call_duration_seconds{action="`+id+`"}`, e.Elapsed)
	if e.Wrote || e.Action.Effect != catalog.Read && outcome != "unconfirmed" {
		m.audit.Info("write", "user", e.User, "action", id, "target", e.Target, "outcome", outcome, "sent", e.Wrote)
	}
}

const metricPrefix = "gitlab_mcp_"

func (m *Monitor) count(name string) { m.set.GetOrCreateCounter(metricPrefix + name).Inc() }

func (m *Monitor) time(name string, elapsed time.Duration) {
	m.set.GetOrCreatePrometheusHistogram(metricPrefix + name).Update(elapsed.Seconds())
}

func outcomeOf(e engine.Event) string {
	_, unconfirmed := errors.AsType[*engine.Unconfirmed](e.Err)
	switch {
	case e.Err == nil:
		return "ok"
	case unconfirmed:
		return "unconfirmed"
	case errors.Is(e.Err, gitlab.ErrOutcomeUnknown):
		return "unknown"
	}
	return "error"
}

// GitLab is for gitlab.Options.Observe.
func (m *Monitor) GitLab(method string, status int, elapsed time.Duration) {
	m.count(`gitlab_requests_total{method="` + method + `",status="` + strconv.Itoa(status) + `"}`)
	m.time(`gitlab_request_duration_seconds{method="`+method+`"}`, elapsed)
}

func (m *Monitor) refused(status int) {
	m.count(`http_refusals_total{status="` + strconv.Itoa(status) + `"}`)
}

func (m *Monitor) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	m.set.WritePrometheus(w)
	metrics.WriteProcMetrics(w)
}
