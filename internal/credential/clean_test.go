package credential_test

import (
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/credential"
)

func TestATokenMayBeSavedAsAnAssignment(t *testing.T) {
	for text, want := range map[string]string{
		"GITLAB_TOKEN=glpat-a\n":              "glpat-a",
		"export GITLAB_TOKEN=\"glpat-a\"\r\n": "glpat-a",
		"QUJDRA==":                            "QUJDRA==",
	} {
		got, err := credential.Clean(text)
		if got != want {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}
