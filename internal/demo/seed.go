package demo

import (
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

var (
	//go:embed data/history.txt
	history string
	//go:embed data/texts.txt
	texts string
	//go:embed data/jobs.json
	jobs string
)

type sampleData struct {
	texts map[string]string // the sections of data/texts.txt, each under a line "-- name --"
	jobs  []object
}

var sample = sync.OnceValue(func() sampleData {
	data := sampleData{texts: map[string]string{}, jobs: parse(jobs).list("jobs")}
	for _, section := range strings.Split("\n"+strings.TrimSuffix(texts, "\n"), "\n-- ")[1:] {
		name, content, _ := strings.Cut(section, " --\n")
		data.texts[name] = strings.ReplaceAll(content, `\e`, "\x1b") + "\n"
	}
	return data
})

// seed sets up the routes and plays the sample history.
func (g *GitLab) seed() {
	start := g.Now()
	g.root = object{}
	g.now = start.AddDate(-1, 0, 0)
	g.lastID = map[string]int{"Group": 9, "Pipeline": 100, "Job": 1000, "Issue": 200, "Merge Request": 300, "Note": 500}
	g.routes()

	var last *call
	for line := range strings.Lines(strings.ReplaceAll(history, "\n\t", " ")) {
		var days int
		var name string
		_, err := fmt.Sscanf(line, "%d days ago, %s", &days, &name)
		switch {
		case err == nil:
			g.now = start.AddDate(0, 0, -days)
			g.actor = g.user(strings.TrimSuffix(name, ":"))
		case line != "\n" && line[0] != '#':
			g.now = g.now.Add(time.Minute)
			last = g.play(strings.TrimSpace(line), last)
		}
	}
	screenshot, _ := base64.StdEncoding.DecodeString(sample().texts["logo.png"])
	last.project = must(g.root.list(".projects"), "id", "42", "Project")
	last.upload("screenshot.png", string(screenshot))
	g.seeded = true
}

func (g *GitLab) routes() {
	g.mux = http.NewServeMux()
	g.userRoutes()
	g.tokenRoutes()
	g.groupRoutes()
	g.memberRoutes()
	g.projectRoutes()
	g.settingRoutes()
	g.deliveryRoutes()
	g.protectionRoutes()
	g.wikiRoutes()
	g.snippetRoutes()
	g.uploadRoutes()
	g.planningRoutes()
	g.activityRoutes()

	g.issueRoutes()
	g.issueLinkRoutes()
	g.noteRoutes()
	g.draftRoutes()
	g.mergeRequestRoutes()
	g.suggestionRoutes()

	g.fileRoutes()
	g.commitRoutes()
	g.surveyRoutes()
	g.branchRoutes()
	g.releaseRoutes()
	g.searchRoutes()

	g.pipelineRoutes()

	g.mux.Handle("POST /api/graphql", handler(graphQL))
	g.mux.Handle("/", handler(func(c *call) any { panic(lacks(c.request.Method + " " + c.request.URL.EscapedPath())) }))
}

// play makes one call of the history, after filling in its ${references}.
func (g *GitLab) play(line string, previous *call) *call {
	line = os.Expand(line, func(name string) string {
		if path, ok := strings.CutPrefix(name, "last."); ok {
			return gjson.GetBytes(previous.out.Bytes(), path).String()
		}
		quoted, _ := json.Marshal(sample().texts[name])
		return string(quoted)
	})
	method, rest, _ := strings.Cut(line, " ")
	path, body, _ := strings.Cut(rest, " ")
	r, err := http.NewRequest(method, URL+"/api/v4"+path, nil)
	if err != nil {
		panic(err)
	}
	r.Header.Set("Content-Type", "application/json")
	c := g.answer(r, []byte(body))
	if c.status >= http.StatusMultipleChoices {
		panic(fmt.Sprintf("sample history: %s %s: %s", method, path, &c.out))
	}
	return c
}
