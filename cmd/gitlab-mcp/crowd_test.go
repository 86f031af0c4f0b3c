//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const crowdLine = "a line of a long description"

// BenchmarkCrowdOfLargeAnswers sends 200 calls at once with one credential, each of which GitLab answers with 20 MiB.
// It fails if a call is lost, and reports the process's peak memory.
func BenchmarkCrowdOfLargeAnswers(b *testing.B) {
	const calls = 200
	call := overStdio.toolCall("issue.get", `{"project_id":1,"issue_iid":1}`)
	var crowd []string
	for id := range calls {
		crowd = append(crowd, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}`, id, call))
	}
	p := build(b)
	for _, length := range []string{"known", "unknown"} {
		mock := httptest.NewServer(largeIssue(length == "known"))
		b.Cleanup(mock.Close)
		b.Run("stdio/length="+length, func(b *testing.B) {
			s := p.serve(b, "--gitlab-url="+mock.URL)
			defer s.stop()
			for b.Loop() {
				message := strings.Join(crowd, "\n")
				for range calls {
					s.expectLargeIssue(message)
					message = "" // all are sent, and a blank line only fetches the next reply
				}
			}
		})
		b.Run("http/length="+length, func(b *testing.B) {
			s := p.serve(b, "--gitlab-url="+mock.URL, "--http", "--http-addr=127.0.0.1:0")
			defer s.stop()
			for b.Loop() {
				var all sync.WaitGroup
				for _, message := range crowd {
					all.Go(func() { s.expectLargeIssue(message) })
				}
				all.Wait()
			}
		})
	}
}

func largeIssue(tellsLength bool) http.HandlerFunc {
	const size = 20 << 20
	issue := `{"iid":1,"description":"` + strings.Repeat(crowdLine+`\n`, size/len(crowdLine+`\n`)) + `"}`
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if !strings.HasSuffix(r.URL.Path, "/issues/1") {
			_, _ = io.WriteString(w, `{"id":1,"username":"user"}`)
			return
		}
		if tellsLength {
			w.Header().Set("Content-Length", strconv.Itoa(len(issue)))
		}
		_, _ = io.WriteString(w, issue)
	}
}

func (s server) expectLargeIssue(message string) {
	reply, err := s.exchange(message)
	if err != nil || !bytes.Contains(reply, []byte(crowdLine)) {
		s.b.Errorf("a call was lost: %v %.300s", err, reply)
	}
}
