package demo

import (
	"fmt"
	"strconv"
	"strings"
)

const (
	revisionMark = "Revision = "
	busiestFile  = "internal/checkout/service.go"
	roundingFile = "internal/money/round.go"

	longFileLines = 12_000
	specBytes     = 63 << 10
	filesWithHits = 40
	hitsInFile    = 12
)

// sourcePaths returns the files of acme/shop that its commits keep changing.
func sourcePaths() []string {
	var paths []string
	for _, area := range areas {
		for part := range strings.FieldsSeq("service store handler events model") {
			paths = append(paths, "internal/"+area+"/"+part+".go")
		}
	}
	return paths
}

func shopFiles() map[string]string {
	const rounding = "package money\n\n// Round returns whole cents.\nfunc Round(x float64) int {\n\treturn int(x)\n}\n"
	files := map[string]string{
		"README.md":                 "# Shop\n\nGenerated sample data.\n",
		"go.mod":                    "module gitlab.example.com/acme/shop\n\ngo 1.25\n",
		".gitlab-ci.yml":            shopCIConfig(),
		"internal/pricing/rules.go": pricingRules(),
		roundingFile:                rounding,
	}
	for i, path := range sourcePaths() {
		logger := "log.Info"
		if i < filesWithHits {
			logger = "legacyLog"
		}
		files[path] = sourceFile(path, logger, hitsInFile)
	}
	return files
}

// sourceFile writes Go functions that each call logger once.
func sourceFile(path, logger string, functions int) string {
	parts := strings.Split(strings.TrimSuffix(path, ".go"), "/")
	var file strings.Builder
	fmt.Fprintf(&file, "package %s\n\nconst %s%s1\n", parts[1], parts[2], revisionMark)
	for i := range functions {
		fmt.Fprintf(&file, "\nfunc %sStep%d(id int) error {\n", parts[2], i+1)
		fmt.Fprintf(&file, "\t%s(\"%s step %d\", id)\n", logger, parts[1], i+1)
		fmt.Fprintf(&file, "\tresult := run(id, %d)\n\treturn result.Err\n}\n", i+1)
	}
	return file.String()
}

// revised counts up a file's revision, which changes one line.
func revised(content string) string {
	before, rest, _ := strings.Cut(content, revisionMark)
	digits, after, _ := strings.Cut(rest, "\n")
	revision, _ := strconv.Atoi(digits)
	return before + revisionMark + strconv.Itoa(revision+1) + "\n" + after
}

// pricingRules is a very long file. One of its functions, bulkDiscount, is not like the others.
func pricingRules() string {
	const rule = `func rule%04d(order Order) int {
	if order.Total < %d {
		return 0
	}
	return order.Total * %d / 100
}

`
	const bulkDiscount = `// bulkDiscount returns the cents taken off an order of many items.
func bulkDiscount(order Order) int {
	items := 0
	for _, line := range order.Lines {
		items += line.Quantity
	}
	switch {
	case items >= 100:
		return order.Total * 15 / 100
	case items >= 25:
		return order.Total * 8 / 100
	case items >= 10:
		return order.Total * 3 / 100
	}
	return 0
}

`
	const ruleBeforeIt = 1160
	var file strings.Builder
	file.WriteString("// Package pricing holds generated sample rules.\npackage pricing\n\nimport _ \"embed\"\n\n")
	otherLines := strings.Count(file.String()+bulkDiscount, "\n")
	rules := (longFileLines - otherLines) / strings.Count(rule, "\n")
	for i := 1; i <= rules; i++ {
		fmt.Fprintf(&file, rule, i, i*10, i%20)
		if i == ruleBeforeIt {
			file.WriteString(bulkDiscount)
		}
	}
	return file.String() + strings.Repeat("// End.\n", longFileLines-strings.Count(file.String(), "\n"))
}

func projectFiles(name string, usesOldHost bool) map[string]string {
	host := "api.example.com"
	if usesOldHost {
		host = "legacy-api.example.com"
	}
	files := map[string]string{
		"README.md":  "# " + name + "\n\nGenerated sample data.\n",
		"Dockerfile": "FROM golang:1.25\nCOPY . /src\nRUN go -C /src build -o /app\nCMD [\"/app\"]\n",
		"config.yml": "name: " + name + "\nupstream: https://" + host + "\ntimeout: 30s\n",
		"main.go":    "package main\n\nconst build" + revisionMark + "1\n\nfunc main() {}\n",
	}
	if name == "api-spec" {
		files["openapi.yml"] = apiSpec()
	}
	return files
}

func apiSpec() string {
	const operation = `  /%s/reports/%d:
    get:
      summary: Read report %[2]d on %[1]s
      responses:
        "200":
          description: The report
`
	var file strings.Builder
	file.WriteString("openapi: 3.0.3\ninfo:\n  title: Generated sample data\n  version: \"1\"\npaths:\n")
	for i := 1; file.Len() < specBytes; i++ {
		fmt.Fprintf(&file, operation, areas[i%len(areas)], i)
	}
	return file.String()
}

func (g *generator) changeTitle(subject string) string {
	verbs := []string{"Tidy", "Speed up", "Test", "Simplify", "Fix", "Document", "Extend"}
	aspects := []string{"validation", "error handling", "caching", "retries", "logging", "paging"}
	return pick(g, verbs) + " " + pick(g, aspects) + " in " + subject
}

func (g *generator) issueTitle(area string) string {
	symptoms := []string{"Timeout", "Wrong total", "Blank page", "Stale data", "Missing translation", "Slow query"}
	occasions := []string{"on mobile", "after a refund", "for guests", "under load", "in the export", "at midnight"}
	return pick(g, symptoms) + " in " + area + " " + pick(g, occasions)
}
