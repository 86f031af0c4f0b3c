package config_test

import (
	"slices"
	"strings"
	"testing"
)

func TestTheTokenGoesToTheInstanceThatWasMeant(t *testing.T) {
	for given, want := range map[string]string{
		"GITLAB_HOST=git.test":                                     "https://git.test",
		"gitlab_url=git.test":                                      "https://git.test",
		"GITLAB_HOSTNAME=git.test":                                 "https://git.test",
		"GITLAB_API_BASE_URL=https://git.test/api/v4":              "https://git.test",
		"GITLAB_API_V4_URL=https://git.test/api/v4":                "https://git.test",
		"GITLAB_DOMAIN=git.test GITLAB_API=v4":                     "https://git.test",
		"GL_HOST=git.test:8443":                                    "https://git.test:8443",
		"GITLAB_API_URL=https://git.test/lab/api/v4":               "https://git.test/lab",
		"GITLAB_BASE_URL=http://git.test/api/v4/":                  "http://git.test",
		"CI_SERVER_URL=https://git.test":                           "https://git.test",
		"GITLAB_MCP_GITLAB_URL=git.test":                           "https://git.test",
		"GITLAB_HOST=git.test CI_SERVER_URL=https://git.test/lab":  "https://git.test/lab",
		"GITLAB_HOST=git.test GITLAB_URL=https://ours.test":        "https://ours.test",
		"GITLAB_HOST=git.test --gitlab-url=https://ours.test":      "https://ours.test",
		"GITLAB_HOST=a.test GL_HOST=b.test GITLAB_URL=ours.test/x": "ours.test/x",
	} {
		c := mustLoad(t, "", strings.Fields(given+" GITLAB_TOKEN=t")...)
		if c.GitLab.URL != want || c.Portable["GITLAB_URL"] != want {
			t.Errorf("%s gave %s, and %s for a client", given, c.GitLab.URL, c.Portable["GITLAB_URL"])
		}
	}
	fromFile := mustLoad(t, "GITLAB_HOST=git.test").GitLab.URL
	if fromFile != "https://git.test" {
		t.Errorf("the settings file gave %s", fromFile)
	}
	got := mustLoad(t, "GITLAB_URL=ours.test\nGITLAB_TOKEN=t", "GITLAB_HOST=git.test").GitLab.URL
	if got != "ours.test" {
		t.Errorf("a file with its own token gave %s", got)
	}
}

func TestDoubtAboutTheInstanceStopsStartUp(t *testing.T) {
	for _, test := range []struct{ file, given string }{
		{"", "GITLAB_HOST=a.test CI_SERVER_URL=https://b.test"},
		{"GITLAB_HOST=a.test", "GITLAB_API_URL=https://b.test"},
		{"", "GITLAB_API_URL=https://a.test/api/v4,https://b.test/api/v4"},
		{"", "GITLAB_URI=ssh://git:secret@a.test"},
		{"", "GITLAB_ULR=https://a.test GITLAB_TOKEN=for-a"},
		{"GITLAB_API=https://a.test/api/v4", "GITLAB_MCP_TOKEN_FILE=token"},
		{"", "GITLAB_PROJECT_URL=https://git:secret@a.test/group/project GITLAB_TOKEN=for-a"},
		{"GITLAB_URL=b.test", "GITLAB_HOST=a.test GITLAB_TOKEN=for-a"},
	} {
		_, err := load(t, test.file, strings.Fields(test.given)...)
		if err == nil || !strings.Contains(err.Error(), "GITLAB_URL") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%v gave %v", test, err)
		}
	}
	mustLoad(t, "", "--demo", "GITLAB_HOST=a.test", "CI_SERVER_URL=https://b.test")
	mustLoad(
		t,
		"",
		"GITLAB_TOKEN=t",
		"GITLAB_WEBHOOK_URL=https://a.test",
		"GITLAB_REGISTRY=https://registry.gitlab.com",
		"GITLAB_MCP_PUBLIC_URL=https://mcp.test",
	)
	mustLoad(t, "", "GITLAB_PROJECT_URL=https://a.test/group/project")
}

func TestARestrictionHoldsUnderOtherNames(t *testing.T) {
	for _, given := range []string{
		"READ_ONLY=true", "GITLAB_READ_ONLY_MODE=true", "GITLAB_READ_ONLY=1", "GITLAB_MCP_READONLY=yes",
		"GITLAB_PERMISSION_MODE=readonly", "GITLAB_PERMISSION_MODE=Read-Only", "gitlab_mcp_read_only=true",
		"MCP_READ_ONLY=on",
	} {
		inEnvironment := mustLoad(t, "", given)
		if !inEnvironment.Rules.ReadOnly || !mustLoad(t, given).Rules.ReadOnly {
			t.Errorf("%s lets writes through", given)
		}
		if inEnvironment.Portable["GITLAB_MCP_READ_ONLY"] == "" {
			t.Errorf("%s is not handed to a client", given)
		}
	}
	for _, given := range []string{
		"GITLAB_READ_ONLY_MODE=false", "GITLAB_PERMISSION_MODE=full", "READ_ONLY=/mnt", "DB_READ_ONLY=true",
		"GITLAB_READ_ONLY_MODE=true --read-only=false", "READ_ONLY=true GITLAB_MCP_READ_ONLY=false",
	} {
		if mustLoad(t, "", strings.Fields(given)...).Rules.ReadOnly {
			t.Errorf("%s stops writes", given)
		}
	}
	if !mustLoad(t, "GITLAB_MCP_READ_ONLY=true", "GITLAB_READ_ONLY_MODE=false").Rules.ReadOnly {
		t.Error("another program's variable lifted a restriction")
	}
	rules := mustLoad(t, "SAFE_MODE=true\nALLOWED_NAMESPACES=acme\nEXCLUDE_TOOLS=project.delete").Rules
	if !rules.SafeMode || !slices.Equal(rules.Namespaces, []string{"acme"}) || len(rules.Exclude) != 1 {
		t.Errorf("the settings file gave %+v", rules)
	}
}

func TestARestrictionThatCannotHoldStopsStartUp(t *testing.T) {
	for given, want := range map[string]string{
		"GITLAB_READ_ONLY_MODE=treu":                     "true",
		"GITLAB_PERMISSION_MODE=modify":                  "GITLAB_MCP_EXCLUDE_TOOLS",
		"GITLAB_ALLOWED_PROJECT_IDS=1,2":                 "GITLAB_MCP_ALLOWED_NAMESPACES",
		"GITLAB_DENIED_TOOLS_REGEX=^delete":              "GITLAB_MCP_EXCLUDE_TOOLS",
		"GITLAB_MCP_RAED_ONLY=true":                      "GITLAB_MCP_READ_ONLY",
		"GITLAB_MCP_ALLOW_NAMESPACES=acme":               "GITLAB_MCP_ALLOWED_NAMESPACES",
		"GITLAB_MCP_EXCLUDE_TOOLS=issue.*,project.delte": "project.delte",
		"GITLAB_MCP_EXCLUDE_TOOLS=project.[delete":       "project.[delete",
	} {
		if _, err := load(t, "", given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %s", given, err, want)
		}
	}
	mustLoad(t, "", "GITLAB_ALLOWED_PROJECT_IDS=1", "GITLAB_MCP_ALLOWED_NAMESPACES=acme")
	mustLoad(t, "", "--exclude-tools=gitlab_issue,admin,*delete*,mr.merge,gitlab_execute_action,list_groups")
}
