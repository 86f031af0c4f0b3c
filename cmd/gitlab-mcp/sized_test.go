//go:build linux

package main

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

// sizedGitLab makes up its answers. A project's id is its size: of a list in items, of a log or file in MB.
func sizedGitLab() http.Handler {
	prose := strings.Repeat(`A sentence of a long description, with a [link](https://example.com/a) in it.\n`, 50)
	patch := `@@ -1,30 +1,30 @@\n` + strings.Repeat(`-\tx := old(a, b)\n+\tx := renewed(a, b)\n \treturn x\n`, 15)
	author := `"author":{"username":"u","name":"U"}`
	issue := `{"iid":NN,"title":"Issue NN","state":"opened",` + author + `,"labels":["a"],` +
		`"web_url":"https://example.com/NN","description":"` + prose + `"}`
	note := `{"id":NN,` + author + `,"body":"` + prose + `"}`
	diff := `{"old_path":"src/fNN.go","new_path":"src/fNN.go","diff":"` + patch + `"}`

	const project = " /api/v4/projects/{size}"
	mux := http.NewServeMux()
	mux.Handle("GET"+project+"/issues", sizedList(issue))
	mux.Handle("GET"+project+"/issues/1/notes", sizedList(note))
	mux.Handle("GET"+project+"/merge_requests/1/diffs", sizedList(diff))
	mux.Handle("GET"+project+"/merge_requests/1/discussions", gitlabtest.Answer(http.StatusOK, `[]`))
	mux.Handle("GET"+project+"/jobs/1/trace", sizedLog())
	mux.Handle("GET"+project+"/jobs/1/artifacts", sizedLog())
	mux.HandleFunc("POST"+project+"/uploads", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		gitlabtest.Answer(http.StatusCreated, `{"id":1}`)(w, r)
	})
	mux.Handle("/", gitlabtest.Answer(http.StatusOK, strings.ReplaceAll(issue, "NN", "1")))
	return mux
}

// sizedList pages copies of an item, in which NN becomes its number.
func sizedList(item string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		total, _ := strconv.Atoi(r.PathValue("size"))
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		page = max(page, 1)
		perPage, err := strconv.Atoi(r.URL.Query().Get("per_page"))
		if err != nil {
			perPage = 100
		}
		var items []string
		for i := (page - 1) * perPage; i < min(page*perPage, total); i++ {
			items = append(items, strings.ReplaceAll(item, "NN", strconv.Itoa(i+1)))
		}
		headers := []string{"X-Total-Pages", strconv.Itoa((total + perPage - 1) / perPage)}
		if page*perPage < total {
			headers = append(headers, "X-Next-Page", strconv.Itoa(page+1))
		}
		gitlabtest.Answer(http.StatusOK, "["+strings.Join(items, ",")+"]", headers...)(w, r)
	}
}

func sizedLog() http.HandlerFunc {
	const line = "\x1b[32;1mINFO\x1b[0m compiled module 4711 of the application in 12ms\n"
	megabyte := bytes.Repeat([]byte(line), 1<<20/len(line))
	return func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.PathValue("size"))
		for range size {
			_, _ = w.Write(megabyte)
		}
		_, _ = io.WriteString(w, "main.go:7: undefined: x\nERROR: Job failed: exit code 1\n")
	}
}
