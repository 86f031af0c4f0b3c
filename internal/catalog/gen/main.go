// Command gen joins the catalog's rows with GitLab's API descriptions. It runs in the catalog's folder.
//
//	gen facts      adds the facts that the rows lack, and leaves those of known REST routes alone
//	gen refresh    takes all facts anew, and fails on an operation that is neither a row nor left out
//	gen reference  checks the rows against the facts, and writes what is published of them
//
// GITLAB_OPENAPI names GitLab's OpenAPI file; the GraphQL schema is expected beside it as schema.graphql, unless
// GITLAB_GRAPHQL_SCHEMA names another. Each is needed only for a route or an operation that is new or changed.
package main

import (
	"cmp"
	"errors"
	"log"
	"os"
	"path/filepath"
)

const (
	factsFile    = "facts_gen.go"
	snapshotFile = "surface.tsv"
	manualFile   = "../../docs/actions.md"
)

func main() {
	log.SetFlags(0)
	if err := run(os.Args[len(os.Args)-1]); err != nil {
		log.Fatal(err)
	}
}

func run(command string) error {
	switch command {
	case "facts", "refresh":
		described, err := readDescriptions()
		if err != nil {
			return err
		}
		return writeFacts(described, command == "refresh")
	case "reference":
		if err := checkRows(); err != nil {
			return err
		}
		return errors.Join(writeFile(manualFile, manual()), writeFile(snapshotFile, snapshot()))
	}
	return errors.New("usage: gen facts|refresh|reference")
}

// readDescriptions returns the facts in whichever of GitLab's two files the environment names.
func readDescriptions() (descriptions, error) {
	var described descriptions
	var err error
	openAPI := os.Getenv("GITLAB_OPENAPI")
	if openAPI != "" {
		described.rest, err = restFacts(openAPI)
		if err != nil {
			return described, err
		}
	}
	named := os.Getenv("GITLAB_GRAPHQL_SCHEMA")
	described.graphQL, err = graphQLFacts(cmp.Or(named, filepath.Join(filepath.Dir(openAPI), "schema.graphql")))
	if named == "" && errors.Is(err, os.ErrNotExist) {
		return described, nil
	}
	return described, err
}

func writeFile(name, content string) error { return os.WriteFile(name, []byte(content), 0o600) }
