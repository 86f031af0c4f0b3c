package secret_test

import (
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

func TestMaskText(t *testing.T) {
	const key = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"
	for text, want := range map[string]string{
		"token glpat-" + "abcdefgh.01.xyz.":                                        "token M.",
		`export DB_PASSWORD="s3cr3t-value"; x --password=abc`:                      `export DB_PASSWORD="M"; x --password=M`,
		"git clone https://ci:p@ss@h/a.git":                                        "git clone https://ci:M@h/a.git",
		"curl -H 'PRIVATE-TOKEN: abcdefghijklmnop' h":                              "curl -H 'PRIVATE-TOKEN: M' h",
		"-----BEGIN PRIVATE KEY-----\n" + key + "\n-----END":                       "-----BEGIN PRIVATE KEY-----\nM\n-----END",
		"https://h:8443/a@b https://ci:$JOB_TOKEN@h npm_config_cache Bearer token": "",
	} {
		if want = strings.ReplaceAll(want, "M", secret.Mask); want == "" {
			want = text
		}
		if got := secret.MaskText(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
