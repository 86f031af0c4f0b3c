package secret

import (
	"strings"
	"sync"
)

// A shape is a kind of secret that can be told in running text by how it starts.
type shape struct {
	prefix string
	find   finder
}

// A finder returns the span of the secret in a text that starts with the prefix, or an empty one.
type finder func(text string, prefixLength int) (from, to int)

// shapeGroups lists the prefixes, separated by |, that share a finder.
var shapeGroups = []struct {
	find     finder
	prefixes string
}{
	{token(8), "glpat-|gloas-|gldt-|glrt-|glrtr-|glcbt-|glptt-|glft-|glimt-|glagent-|glsoat-|glffct-|glwt-"},
	{token(8), "GR1348941"},
	{token(10), "xoxb-|xoxp-|xoxa-|xoxs-|xapp-"},
	{token(16), "AKIA|ASIA|sk_live_|rk_live_|glet_|glsa_"},
	{token(20), "ghp_|gho_|ghs_|ghu_|ghr_|github_pat_|sk-ant-|sk-proj-|hvs.|dckr_pat_|whsec_|shpat_|dop_v1_"},
	{token(30), "AIza|pypi-AgE|eyJhbGci|eyJ0eXAi|eyJraWQi|ya29.|AGE-SECRET-KEY-|GOCSPX-"},
	{npmToken, "npm_"},

	{labelled(1), "?password=|&password=|--password="},
	{labelled(6), "PASSWORD=|PASSWD=|PASSPHRASE=|;Password="},
	{labelled(8), "Authorization: Basic |?secret=|&secret=|?api_key=|&api_key=|hooks.slack.com/services/"},
	{labelled(12), "PRIVATE-TOKEN: |Private-Token: |private-token: |JOB-TOKEN: |Job-Token: |X-Gitlab-Token: "},
	{labelled(12), "_token=|?token=|&token=|_TOKEN=|--token=|_authToken=|_gitlab_session="},
	{labelled(12), "SECRET=|_secret=|SECRET_KEY=|SECRET_KEY_BASE=|API_KEY=|?apikey=|&apikey="},
	{labelled(20), "Bearer |ACCESS_KEY=|AccountKey=|?key=|&key=|?sig=|&sig=|X-Amz-Signature=|X-Goog-Signature="},
	{labelled(20), ".com/api/webhooks/|/IncomingWebhook/|hooks.slack.com/triggers/|hooks.zapier.com/hooks/catch/"},
	{telegramToken, "api.telegram.org/bot"},

	{urlPassword, "://"},
	{privateKey, "PRIVATE KEY-----|PRIVATE KEY BLOCK-----"},
}

// A shapeIndex finds shapes by their first two bytes. Its bits tell that none starts here, which is nearly everywhere.
type shapeIndex struct {
	bits   [1 << 10]uint64
	byPair map[uint16][]shape
}

var shapes = sync.OnceValue(func() *shapeIndex {
	index := &shapeIndex{byPair: map[uint16][]shape{}}
	for _, group := range shapeGroups {
		for prefix := range strings.SplitSeq(group.prefixes, "|") {
			pair := pairAt(prefix, 0)
			index.bits[pair/64] |= 1 << (pair % 64)
			index.byPair[pair] = append(index.byPair[pair], shape{prefix, group.find})
		}
	}
	return index
})

func pairAt(text string, i int) uint16 { return uint16(text[i])<<8 | uint16(text[i+1]) }

func (index *shapeIndex) mayStart(pair uint16) bool { return index.bits[pair/64]&(1<<(pair%64)) != 0 }

// secretAt returns the span of the secret whose shape starts the text, or an empty one.
func (index *shapeIndex) secretAt(text string) (from, to int) {
	for _, s := range index.byPair[pairAt(text, 0)] {
		if strings.HasPrefix(text, s.prefix) {
			return s.find(text, len(s.prefix))
		}
	}
	return 0, 0
}

// token finds a secret that includes its prefix and has at least so many characters after it.
func token(least int) finder {
	return func(text string, start int) (from, to int) {
		length := runLength(text[start:], "")
		if length < least {
			return 0, 0
		}
		return 0, start + length
	}
}

// labelled finds a secret of at least so many characters that the prefix only introduces.
func labelled(least int) finder {
	return func(text string, start int) (from, to int) {
		rest := text[start:]
		if text[start-1] == '=' && (strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'")) {
			start++
		}
		length := runLength(text[start:], "/+=%")
		if length < least {
			return 0, 0
		}
		return start, start + length
	}
}

// runLength measures the characters that tokens are made of, and further ones, less a sentence's full stop.
func runLength(text, further string) int {
	rest := strings.TrimLeftFunc(text, func(r rune) bool {
		return isAlphanumeric(r) || r == '_' || r == '-' || r == '.' || strings.ContainsRune(further, r)
	})
	return len(strings.TrimRight(text[:len(text)-len(rest)], "."))
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func npmToken(text string, start int) (from, to int) {
	const length = 36
	if strings.Contains(text[start:min(len(text), start+length)], "_") { // npm's own variables start so too
		return 0, 0
	}
	return token(length)(text, start)
}

func telegramToken(text string, start int) (from, to int) {
	length := runLength(text[start:], ":")
	if !strings.Contains(text[start:start+length], ":") {
		return 0, 0
	}
	return start, start + length
}

// privateKey finds the body of a PEM or PGP key, also one inside a JSON string or after header lines.
func privateKey(text string, start int) (from, to int) {
	const shortest = 40
	rest := text[start:]
	for _, header := range [...]string{"Proc-Type:", "DEK-Info:", "Version:", "Comment:"} {
		line := strings.TrimLeft(rest, "\r\n")
		if len(line) < len(rest) && strings.HasPrefix(line, header) {
			rest = strings.TrimLeftFunc(line, func(r rune) bool { return r != '\n' })
		}
	}
	after := strings.TrimLeftFunc(rest, func(r rune) bool {
		return isAlphanumeric(r) || strings.ContainsRune("+/=\\\r\n ", r)
	})
	body := rest[:len(rest)-len(after)]
	key := strings.TrimSpace(body)
	if len(key) < shortest || !strings.ContainsAny(body, "\n\\") && !strings.HasPrefix(after, "-----END") {
		return 0, 0
	}
	from = len(text) - len(rest) + strings.Index(body, key)
	return from, from + len(key)
}

// urlPassword finds the password, or the token, in what follows a URL's scheme.
func urlPassword(text string, start int) (from, to int) {
	const longestName = 24 // past that, what stands alone before the @ is a token
	authority := text[start:]
	end := strings.IndexAny(authority, "/ \t\r\n\"'<>")
	if end >= 0 {
		authority = authority[:end]
	}
	at := strings.LastIndexByte(authority, '@')
	if at < 0 {
		return 0, 0
	}
	name, password, hasPassword := strings.Cut(authority[:at], ":")
	switch {
	case !hasPassword && len(name) > longestName && name[0] != '$' && !strings.ContainsAny(name, ".?#"):
		return start, start + at
	case isPlaceholder(password):
		return 0, 0
	}
	return start + at - len(password), start + at
}

// isPlaceholder reports whether a password is empty, a variable's name, or already masked.
func isPlaceholder(password string) bool {
	isVariable := strings.HasPrefix(password, "${") ||
		strings.HasPrefix(password, "$") && password == strings.ToUpper(password)
	return isVariable || strings.HasPrefix(password, "[") || strings.Trim(password, "*") == ""
}
