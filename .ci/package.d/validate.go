//go:build ignore

// Command validate checks a server.json on stdin as the MCP registry does, except that its packages exist.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/modelcontextprotocol/registry/internal/validators"
	api "github.com/modelcontextprotocol/registry/pkg/api/v0"
)

func main() {
	var server api.ServerJSON
	decoder := json.NewDecoder(os.Stdin)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&server); err != nil {
		log.Fatal(err)
	}
	result := validators.ValidateServerJSON(&server, validators.ValidationAll)
	if !result.Valid || len(result.Issues) > 0 {
		log.Fatalf("%+v", result.Issues)
	}
	fmt.Println("server.json is valid")
}
