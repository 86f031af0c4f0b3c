package demo

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

func (g *GitLab) testReportRoutes() {
	g.handle("GET "+inPipeline+"/test_report", func(c *call) any { return testReport(c.owner) })
	g.handle("GET "+inPipeline+"/test_report_summary", func(c *call) any {
		const counts = "name total_time total_count success_count failed_count skipped_count error_count"
		report := testReport(c.owner)
		return object{
			"total": object{
				"time":    report["total_time"],
				"count":   report["total_count"],
				"success": report["success_count"],
				"failed":  report["failed_count"],
				"skipped": 0,
				"error":   0,
			},
			"test_suites": each(report.list("test_suites"), func(suite object) object { return suite.only(counts) }),
		}
	})
}

func testReport(pipeline object) object {
	suites := []object{}
	for _, job := range currentJobs(pipeline) {
		cases := each(job.obj(".step").list("tests"), func(test object) object { return testCase(job, test) })
		if len(cases) > 0 && job["duration"] != nil {
			suites = append(suites, testTotals(cases).set(object{"name": job["name"], "test_cases": cases}))
		}
	}
	return testTotals(gather(suites, "test_cases")).set(object{"test_suites": suites})
}

func testCase(job, test object) object {
	result := object{
		"name":           test["name"],
		"classname":      "gitlab.example.com/my-group/my-project/webhook",
		"status":         "success",
		"execution_time": 0.01,
		"system_output":  nil,
	}
	if job.is(".fails") && test.has("failure") {
		result.set(object{"status": "failed", "system_output": test["failure"]})
	}
	return result
}

func testTotals(cases []object) object {
	failed := len(having(cases, "status", "failed"))
	return object{
		"total_time":    float64(len(cases)) / 100,
		"total_count":   len(cases),
		"success_count": len(cases) - failed,
		"failed_count":  failed,
		"skipped_count": 0,
		"error_count":   0,
	}
}

// jobLog prints a job's log as a runner does: its script's output between sections of set-up and clean-up.
func jobLog(job object) string {
	const (
		green        = "\x1b[32;1m%s\x1b[0;m\n"
		red          = "\x1b[31;1m%s\x1b[0;m\n"
		sectionStart = "section_start:%d:%s\r\x1b[0K\x1b[0K\x1b[36;1m%s\x1b[0;m\n"
		sectionEnd   = "section_end:%d:%s\r\x1b[0K\n"
		cachedFiles  = 120
	)
	step := job.obj(".step")
	started := job[".started"].(time.Time).Unix()
	var log strings.Builder
	section := func(name, title, body string) {
		fmt.Fprintf(&log, sectionStart, started, name, title)
		log.WriteString(body)
		fmt.Fprintf(&log, sectionEnd, started, name)
	}

	log.WriteString("\x1b[0KRunning with gitlab-runner 19.4.0 (sample data)\x1b[0;m\n\x1b[0K  on demo-runner\x1b[0;m\n")
	section("prepare_executor", `Preparing the "docker" executor`,
		"Pulling docker image golang:1.26 ...\nDownloading  12%\rDownloading  61%\rDownloading 100%\n")
	if job.str("failure_reason") == "runner_system_failure" {
		return log.String() + fmt.Sprintf(red, "ERROR: Job failed (system failure): the Docker daemon does not answer")
	}
	checkout := fmt.Sprintf("Checking out %.8s as detached HEAD (ref is %s)...", job[".sha"], job["ref"])
	section("get_sources", "Getting source from Git repository", fmt.Sprintf(green, checkout))
	if job["duration"] == nil {
		return log.String()
	}

	output := step.str("output")
	outcome := fmt.Sprintf(green, "Job succeeded")
	if job.is(".fails") {
		output = cmp.Or(step.str("failure_log"), sample().texts[job.str("name")+".log"])
		outcome = fmt.Sprintf(red, "ERROR: Job failed: exit code 1")
	}
	script := fmt.Sprintf(green, "$ "+step.str("script")) + output
	section("step_script", `Executing "step_script" stage of the job script`, script)
	cleanup := fmt.Appendf(nil, green, "$ rm -rv .cache/build")
	for i := range cachedFiles {
		cleanup = fmt.Appendf(cleanup, "removed '.cache/build/%02x/%.16s-d'\n", i, hash(i))
	}
	section("after_script", "Running after_script", string(cleanup))
	section("cleanup_file_variables", "Cleaning up project directory and file based variables", "")
	return log.String() + outcome
}
