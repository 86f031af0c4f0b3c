package secret_test

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/gitlab-mcp/gitlab-mcp/internal/secret"
)

func TestMaskText(t *testing.T) {
	const (
		key   = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"
		hex   = "0123456789abcdef0123456789abcdef"
		begin = "-----BEGIN PRIVATE KEY-----"
	)
	// What stands between « and » must be masked, and nothing else.
	for _, marked := range []string{
		"token «glpat-" + "abcdefgh.01.xyz».",
		`export DB_PASSWORD="«s3cr3t-value»"; x --password=«abc»`,
		"git clone https://ci:«p@ss»@h/a.git",
		"curl -H 'PRIVATE-TOKEN: «abcdefghijklmnop»' h",
		begin + "\n«" + key + "»\n-----END",
		`{"private_key":"` + begin + `«\n` + key + `\n»-----END"}`,
		begin + " «" + key + "» -----END",
		begin + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n«" + key + "»\n-----END",
		"key «glet_" + hex + "» in https://«glet_" + hex + "»@h/1",
		"https://a.webhook.office.com/webhookb2/x/IncomingWebhook/«" + hex + "/y»",
		"https://api.telegram.org/bot«123:" + hex + "»/sendMessage",
		"https://h/blob?sv=1&sig=«" + hex + "%3D»&x=1",
		"//registry/:_authToken=«" + hex + "»",
		"https://h:8443/a@b https://ci:$JOB_TOKEN@h npm_config_cache Bearer token ssh://git@h singlet_state",
		"a file starts with " + begin + " and has more than forty characters after that",
	} {
		var text, want strings.Builder
		for i, part := range strings.Split(strings.ReplaceAll(marked, "»", "«"), "«") {
			text.WriteString(part)
			if i%2 == 1 {
				part = secret.Mask
			}
			want.WriteString(part)
		}
		got := secret.MaskText(text.String())
		if got != want.String() {
			t.Errorf("got %q, want %q", got, want.String())
		}
	}
}

func TestAFieldIsJudgedWithItsNeighbours(t *testing.T) {
	if !secret.IsField("public_key", `{"public_key":"0123","sentry_dsn":"https://0123@h/1"}`) {
		t.Error("the key of error tracking is shown")
	}
	if secret.IsField("public_key", `{"public_key":"ssh-ed25519 AAAA"}`) {
		t.Error("a mirror's public key is masked")
	}
}

func TestAStreamIsMaskedHoweverItArrives(t *testing.T) {
	credentials := []string{"first+hidden/0", "second-hidden-and-longer", "short"}
	random := rand.New(rand.NewPCG(1, 2))
	pieces := append([]string{"first+", "second-", "\n", "é", strings.Repeat("x", 30_000)}, credentials...)
	for range 40 {
		var text string
		for range random.IntN(20) {
			text += pieces[random.IntN(len(pieces))]
		}
		want := secret.MaskCredentials(text, credentials...)
		for _, arrive := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
			got, err := io.ReadAll(secret.NewMasker(credentials...).Reader(arrive(strings.NewReader(text))))
			if err != nil || string(got) != want {
				t.Fatalf("%d bytes for %d, %v", len(got), len(want), err)
			}
		}
	}
}

func TestACutLeavesNoPartOfASecret(t *testing.T) {
	const text = "déjà key=c2VjcmV0+dG9r/ZW4.x end"
	for limit := len("…"); limit <= len(text); limit++ {
		short := secret.Shorten(text, limit)
		isPart := strings.Contains(short, "c2") && !strings.Contains(short, "ZW4.x")
		if isPart || len(short) > limit || !utf8.ValidString(short) {
			t.Errorf("%d: %q", limit, short)
		}
	}
}
