package workflow

import (
	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
)

// The statuses of jobs and pipelines that the workflows tell apart.
const (
	ciSuccess = "success"
	ciFailed  = "failed"
	ciRunning = "running"
	ciManual  = "manual"
)

// ciHooks are the workflows about pipelines and jobs.
func ciHooks() map[catalog.Hook]engine.Hook {
	return map[catalog.Hook]engine.Hook{
		"job_trace":       trace,
		"latest_pipeline": latestPipeline,
		"wait_job":        waitForJob,
		"wait_pipeline":   waitForPipeline,
		"diagnose":        diagnose,
		"flaky_jobs":      flakyJobs,
		"timing":          timing,
	}
}
