//go:build soak

package engine_test

import (
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
	"github.com/gitlab-mcp/gitlab-mcp/internal/policy"
)

// An oracleCase makes one call twice: with our arguments, and through GitLab's own client.
type oracleCase struct {
	action, params string
	theirs         func(c *gl.Client)
}

func TestRequestsMeanWhatGitLabsOwnClientSends(t *testing.T) {
	server := gitlabtest.New(t)
	server.Fallback = gitlabtest.Answer(200, `{}`)
	session := server.Session(engine.Options{Rules: policy.Rules{Yolo: true, Tier: new(catalog.Ultimate)}})
	client, err := gl.NewClient(gitlabtest.Token, gl.WithBaseURL(server.URL), gl.WithoutRetries())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range slices.Concat(issueCases(), repositoryCases(), pipelineCases(), settingsCases()) {
		t.Run(c.action, func(t *testing.T) {
			c.theirs(client)
			if _, err := session.Try(c.action, c.params); err != nil {
				t.Error(err)
			}
			// Before a write with labels, ours reads which of them are new.
			sent := slices.DeleteFunc(server.Requests(), func(r gitlabtest.Request) bool {
				return r.Method == http.MethodGet && strings.HasSuffix(r.Path, "/labels") &&
					r.Query.Get("per_page") == "100"
			})
			if len(sent) != 2 {
				t.Fatalf("want one request from each client, got %v", sent)
			}
			theirs := meaningOf(t, sent[0])
			ours := meaningOf(t, sent[1])
			if !reflect.DeepEqual(ours, theirs) {
				t.Errorf("\nours   %#v\ntheirs %#v", ours, theirs)
			}
		})
	}
}

// A meaning is a request as Rails hands it to GitLab: query and body make one tree of parameters.
type meaning struct {
	Method   string
	Segments []string
	Params   map[string]any
}

func meaningOf(t *testing.T, r gitlabtest.Request) meaning {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Error(err)
		}
	}
	m := meaning{Method: r.Method, Params: map[string]any{}}
	for segment := range strings.SplitSeq(r.Path, "/") {
		text, err := url.PathUnescape(segment)
		check(err)
		m.Segments = append(m.Segments, text)
	}
	fields := r.Query
	switch kind, options, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind {
	case "application/json":
		check(json.Unmarshal([]byte(r.Body), &m.Params))
	case "multipart/form-data":
		parts := multipart.NewReader(strings.NewReader(r.Body), options["boundary"])
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			content, err := io.ReadAll(part)
			check(err)
			fields.Add(part.FormName(), fmt.Sprintf("%s%s", part.FileName(), content))
		}
	}
	for name, values := range fields {
		for _, value := range values {
			nest(m.Params, name, value)
		}
	}
	return m
}

// nest follows Rack: a[b] is a key, a[] collects, and a repeated plain name keeps its last value.
func nest(into map[string]any, name, value string) {
	key, rest, nested := strings.Cut(name, "[")
	switch {
	case !nested:
		into[key] = value
	case rest == "]":
		items, _ := into[key].([]any)
		into[key] = append(items, value)
	default:
		if into[key] == nil {
			into[key] = map[string]any{}
		}
		nest(into[key].(map[string]any), strings.Replace(rest, "]", "", 1), value)
	}
}
