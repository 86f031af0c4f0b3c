// Package secret finds credentials by their names and shapes, and masks them.
package secret

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Mask stands for a secret in results. It is unlike GitLab's own [MASKED],
// so that a write that holds it can be refused.
const Mask = "[masked:secret]"

// keyKinds are the words that make a key a secret one.
var keyKinds = [...]string{
	"private", "secret", "api", "access", "license", "account", "app", "encryption", "signing", "auth", "integration",
	"user_", "routing", "master",
}

var secretEndings = [...]string{
	"token", "password", "passwd", "secret", "passphrase", "credentials", "webhook", "webhook_url", "dsn", "_pass",
	"authorization", "cookie", "account_json", "connection_string", "key_base", "kubeconfig", "jwt", "support_pin",
}

// IsName reports whether a field or parameter of that name holds a credential.
func IsName(name string) bool {
	name = strings.ToLower(name)
	if strings.HasSuffix(name, "key") {
		for _, kind := range keyKinds {
			if strings.Contains(name, kind) {
				return true
			}
		}
		return false
	}
	for _, ending := range secretEndings {
		if strings.HasSuffix(name, ending) {
			return !strings.HasSuffix(name, "page_token")
		}
	}
	return false
}

// IsField is IsName for a field of a JSON object, whose other fields may show a harmless name to hold a credential.
func IsField(name, object string) bool {
	switch name {
	case "public_key": // of error tracking: it is all that the DSN beside it keeps secret
		return gjson.Get(object, "sentry_dsn").Exists()
	case "pin": // proves to GitLab's support who the user is
		return gjson.Get(object, "expires_at").Exists()
	}
	return IsName(name)
}

// MaskText masks the given credentials, known token shapes, private keys and passwords in URLs.
func MaskText(text string, credentials ...string) string {
	if len(text) < len("://a:b@c") {
		return text
	}
	text = MaskCredentials(text, credentials...)
	var out strings.Builder
	index := shapes()
	copied := 0
	for i := 0; i < len(text)-1; i++ {
		if !index.mayStart(pairAt(text, i)) {
			continue
		}
		from, to := index.secretAt(text[i:])
		if to > from {
			out.WriteString(text[copied : i+from])
			out.WriteString(Mask)
			copied = i + to
			i = copied - 1
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// Beginning returns at most a text's first limit bytes. It does not end inside what may be a secret,
// since a part of one would escape masking.
func Beginning(text string, limit int) string {
	const longestSecret = 2 << 10
	if len(text) <= limit {
		return text
	}
	start := text[:limit]
	whole := strings.TrimRightFunc(start, isTokenCharacter)
	if isTokenCharacter(rune(text[limit])) && len(start)-len(whole) <= longestSecret {
		return whole
	}
	return strings.ToValidUTF8(start, "")
}

func isTokenCharacter(c rune) bool {
	return c < utf8.RuneSelf && (unicode.IsLetter(c) || unicode.IsDigit(c) || strings.ContainsRune("-_+/=.", c))
}

// Shorten returns a text of at most limit bytes, which ends in an ellipsis if it was longer.
func Shorten(text string, limit int) string {
	const ellipsis = "…"
	if len(text) <= limit {
		return text
	}
	return Beginning(text, limit-len(ellipsis)) + ellipsis
}
