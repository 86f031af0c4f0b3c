// Package secret finds credentials by their names and shapes, and masks them.
package secret

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Mask stands for a secret in results. It is unlike GitLab's own [MASKED], so that a write that holds it can be refused.
const Mask = "[masked:secret]"

// IsName reports whether a field or parameter of that name holds a credential.
func IsName(name string) bool {
	name = strings.ToLower(name)
	if strings.HasSuffix(name, "key") {
		for _, kind := range [...]string{"private", "secret", "api", "access", "license", "account", "app", "encryption", "signing", "auth", "integration", "user_"} {
			if strings.Contains(name, kind) {
				return true
			}
		}
		return false
	}
	for _, suffix := range [...]string{
		"token", "password", "secret", "passphrase", "credentials", "webhook", "webhook_url", "_dsn", "_pass",
		"authorization", "cookie", "account_json", "connection_string",
	} {
		if strings.HasSuffix(name, suffix) {
			return !strings.HasSuffix(name, "page_token")
		}
	}
	return false
}

// A shape is a kind of secret that can be told in running text by how it starts.
type shape struct {
	prefix string
	least  int  // characters after the prefix
	label  bool // the prefix introduces the secret and is not part of it
}

var shapes = [...]shape{
	{
		"glpat-",
		8,
		false,
	},
	{"gloas-", 8, false},
	{"gldt-", 8, false},
	{"glrt-", 8, false},
	{"glrtr-", 8, false},
	{"glcbt-", 8, false},
	{
		"glptt-",
		8,
		false,
	},
	{"glft-", 8, false},
	{"glimt-", 8, false},
	{"glagent-", 8, false},
	{"glsoat-", 8, false},
	{"glffct-", 8, false},
	{"glwt-", 8, false},
	{"GR1348941", 8, false},
	{
		"ghp_",
		20,
		false,
	},
	{"gho_", 20, false},
	{"ghs_", 20, false},
	{"ghu_", 20, false},
	{"ghr_", 20, false},
	{"github_pat_", 20, false},
	{
		"xoxb-",
		10,
		false,
	},
	{"xoxp-", 10, false},
	{"AKIA", 16, false},
	{"ASIA", 16, false},
	{"AIza", 30, false},
	{"npm_", 36, false},
	{
		"pypi-AgE",
		30,
		false,
	},
	{"sk-ant-", 20, false},
	{"sk-proj-", 20, false},
	{"sk_live_", 16, false},
	{"hvs.", 20, false},
	{"eyJhbGci", 30, false},
	{"Bearer ", 20, true},
	{"PRIVATE-TOKEN: ", 12, true},
	{"JOB-TOKEN: ", 12, true},
	{"Authorization: Basic ", 8, true},
	{
		"_token=",
		12,
		true,
	},
	{"?token=", 12, true},
	{"&token=", 12, true},
	{"_TOKEN=", 12, true},
	{"PASSWORD=", 6, true},
	{"ACCESS_KEY=", 20, true},
	{
		"SECRET=",
		12,
		true,
	},
	{"API_KEY=", 12, true},
	{"Private-Token: ", 12, true},
	{"private-token: ", 12, true},
	{"_gitlab_session=", 12, true},
	{
		"?secret=",
		8,
		true,
	},
	{"&secret=", 8, true},
	{"_secret=", 12, true},
	{"?key=", 20, true},
	{"&key=", 20, true},
	{"?api_key=", 8, true},
	{"&api_key=", 8, true},
	{"?password=", 1, true},
	{"&password=", 1, true},
	{"--password=", 1, true},
	{"hooks.slack.com/services/", 8, true},
	{".com/api/webhooks/", 20, true},
	{"://", 0, true},
	{"PRIVATE KEY-----", 0, true},
}

// shapeStarts tells from two bytes that no shape starts here, which is nearly everywhere.
var shapeStarts = sync.OnceValue(func() *[1 << 10]uint64 {
	var bits [1 << 10]uint64
	for _, s := range shapes {
		pair := int(s.prefix[0])<<8 | int(s.prefix[1])
		bits[pair>>6] |= 1 << (pair & 63)
	}
	return &bits
})

// MaskText masks the given credentials, known token shapes, private keys and passwords in URLs.
func MaskText(text string, credentials ...string) string {
	if len(text) < len("://a:b@c") {
		return text
	}
	for _, credential := range credentials {
		text = MaskCredential(text, credential)
	}
	var out strings.Builder
	starts, copied := shapeStarts(), 0
	for i := 0; i < len(text)-1; i++ {
		if pair := int(text[i])<<8 | int(text[i+1]); starts[pair>>6]&(1<<(pair&63)) == 0 {
			continue
		}
		if from, to := secretAt(text[i:]); to > from {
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

// MaskCredential masks one known credential and nothing else.
func MaskCredential(text, credential string) string {
	const shortest = 8 // a shorter one is a placeholder, and would match ordinary words
	if len(credential) < shortest {
		return text
	}
	return strings.ReplaceAll(text, credential, Mask)
}

// secretAt returns the span of the secret whose shape starts the text, or an empty one.
func secretAt(text string) (from, to int) {
	for i := range shapes {
		s := &shapes[i]
		if s.prefix[:2] != text[:2] || !strings.HasPrefix(text, s.prefix) {
			continue
		}
		start, rest := len(s.prefix), text[len(s.prefix):]
		if s.label && s.prefix[len(s.prefix)-1] == '=' &&
			(strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'")) {
			start, rest = start+1, rest[1:]
		}
		switch s.prefix {
		case "npm_": // npm's own variables start so too
			if strings.Contains(rest[:min(len(rest), s.least)], "_") {
				return 0, 0
			}
		case "://":
			from, to = passwordIn(rest)
			return start + from, start + to
		case "PRIVATE KEY-----":
			body := rest[:len(rest)-len(strings.TrimLeft(rest, base64Lines))]
			key := strings.TrimSpace(body)
			if len(key) < 40 || !strings.Contains(body, "\n") {
				return 0, 0
			}
			from = start + strings.Index(body, key)
			return from, from + len(key)
		}
		body := rest[:len(rest)-len(strings.TrimLeftFunc(rest, func(r rune) bool { return inToken(r) || s.label && strings.ContainsRune("/+=", r) }))]
		if body = strings.TrimRight(body, "."); len(body) < s.least {
			return 0, 0
		}
		if s.label {
			from = start
		}
		return from, start + len(body)
	}
	return 0, 0
}

const base64Lines = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=\r\n "

func inToken(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' || r == '.')
}

// passwordIn returns the span of the password in what follows a URL's scheme.
func passwordIn(rest string) (from, to int) {
	if end := strings.IndexAny(rest, "/ \t\r\n\"'<>"); end >= 0 {
		rest = rest[:end]
	}
	colon, at := strings.IndexByte(rest, ':'), strings.LastIndexByte(rest, '@')
	if colon < 0 || colon >= at {
		const longestName = 24 // past that, what stands alone before the @ is a token
		if at > longestName && rest[0] != '$' && !strings.ContainsAny(rest[:at], ".?#") {
			return 0, at
		}
		return 0, 0
	}
	// A variable's name, or what GitLab has masked, gives nothing away.
	if password := rest[colon+1 : at]; strings.HasPrefix(password, "$") && password == strings.ToUpper(password) ||
		strings.HasPrefix(password, "${") ||
		strings.HasPrefix(password, "[") ||
		strings.Trim(password, "*") == "" {
		return 0, 0
	}
	return colon + 1, at
}
