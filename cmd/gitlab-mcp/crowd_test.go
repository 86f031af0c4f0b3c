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
	"testing"
)

// BenchmarkCrowdOfLargeAnswers sends 200 calls at once over stdio, each of which GitLab answers with 20 MiB.
// It fails if a call is lost, and reports the process's peak memory.
func BenchmarkCrowdOfLargeAnswers(b *testing.B) {
	const (
		calls = 200
		size  = 20 << 20
		line  = `a line of a long description\n`
	)
	issue := `{"iid":1,"description":"` + strings.Repeat(line, size/len(line)) + `"}`
	p := build(b)
	for _, length := range []string{"known", "unknown"} {
		b.Run("length="+length, func(b *testing.B) {
			mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				if !strings.HasSuffix(r.URL.Path, "/issues/1") {
					_, _ = io.WriteString(w, `{"id":1,"username":"user"}`)
					return
				}
				if length == "known" {
					w.Header().Set("Content-Length", strconv.Itoa(len(issue)))
				}
				_, _ = io.WriteString(w, issue)
			}))
			defer mock.Close()
			s := p.serve(b, "--gitlab-url="+mock.URL)
			defer s.stop()
			call := overStdio.toolCall("issue.get", `{"project_id":1,"issue_iid":1}`)
			var crowd []string
			for id := range calls {
				message := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}`, id, call)
				crowd = append(crowd, message)
			}
			for b.Loop() {
				message := strings.Join(crowd, "\n")
				for range calls {
					reply, err := s.exchange(message)
					if err != nil || !bytes.Contains(reply, []byte("a line of a long description")) {
						b.Fatalf("a call was lost: %v %.300s", err, reply)
					}
					message = "" // all are sent, and a blank line only fetches the next reply
				}
			}
		})
	}
}
