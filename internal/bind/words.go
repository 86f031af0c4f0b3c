package bind

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
	"github.com/gitlab-mcp/gitlab-mcp/internal/spelling"
)

// asTyped returns a scalar as the caller wrote it, so that 1.10 and 12345678 keep their digits.
func asTyped(v gjson.Result) string {
	if v.Type == gjson.String {
		return v.Str
	}
	return v.Raw
}

func unquote(word string) string {
	word = strings.TrimSpace(word)
	for _, pair := range [...][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}, {"<", ">"}} {
		if inner, opened := strings.CutPrefix(word, pair[0]); opened && strings.HasSuffix(inner, pair[1]) {
			return strings.TrimSpace(strings.TrimSuffix(inner, pair[1]))
		}
	}
	return word
}

func wholeNumber(word string) (string, bool) {
	n, err := strconv.ParseInt(word, 10, 64)
	if err == nil {
		return strconv.FormatInt(n, 10), true
	}
	f, err := strconv.ParseFloat(word, 64)
	const maxExact = 1 << 53 // past it a float has lost digits
	// "1.000" may be a thousand.
	if err != nil || f != math.Trunc(f) || math.Abs(f) > maxExact || strings.ContainsAny(word, "xX_") ||
		strings.HasSuffix(word, ".000") {
		return "", false
	}
	return strconv.FormatInt(int64(f), 10), true
}

func boolean(word string) (string, error) {
	switch strings.ToLower(word) {
	case "true", "yes", "on", "1":
		return "true", nil
	case "false", "no", "off", "0":
		return "false", nil
	}
	return "", fmt.Errorf("must be true or false, not %s", spelling.Quote(word))
}

func enumValue(p *catalog.Param, word string) (string, error) {
	spellings := []string{catalog.SnakeCase(word)}
	switch spellings[0] {
	case "open", "opened", "reopened":
		spellings = append(spellings, "opened", "open", "reopen", "activate", "active")
	case "close", "closed":
		spellings = append(spellings, "closed", "close")
	case "cancelled":
		spellings = append(spellings, "canceled")
	case "passed", "succeeded", "successful":
		spellings = append(spellings, "success")
	case "left":
		spellings = append(spellings, "old")
	case "right":
		spellings = append(spellings, "new")
	case "created", "updated":
		spellings = append(spellings, spellings[0]+"_at")
	case "failure":
		spellings = append(spellings, "failed")
	case "ascending", "descending":
		spellings = append(spellings, strings.TrimSuffix(spellings[0], "ending"))
	}
	if n, ok := wholeNumber(word); ok {
		spellings = append(spellings, n)
	}
	i := slices.Index(p.Enum, word)
	for _, spelling := range spellings {
		if i < 0 {
			i = slices.IndexFunc(p.Enum, func(value string) bool { return catalog.SnakeCase(value) == spelling })
		}
	}
	switch {
	case i < 0:
		return "", fmt.Errorf("must be one of %s, not %s", strings.Join(p.Enum, ", "), spelling.Quote(word))
	case p.Type == catalog.Int:
		return p.Enum[i], nil
	}
	return jsonobj.Encode(p.Enum[i]), nil
}

var roles = [...]struct{ name, level string }{
	{
		"no_access",
		"0",
	},
	{"no_one", "0"},
	{"minimal_access", "5"},
	{"guest", "10"},
	{"planner", "15"},
	{"reporter", "20"},
	{"security_manager", "25"},
	{"developer", "30"},
	{"maintainer", "40"},
	{"owner", "50"},
	{"admin", "60"},
}

// RoleName returns the name of an access level, or the number if it has none.
func RoleName(level string) string {
	for _, role := range roles {
		if role.level == level {
			return role.name
		}
	}
	return level
}

// RoleLevels returns the access level of each role's name.
func RoleLevels() map[string]int {
	levels := make(map[string]int, len(roles))
	for _, role := range roles {
		levels[role.name], _ = strconv.Atoi(role.level)
	}
	return levels
}

// takesRole leaves out the settings such as issues_access_level, whose values are words.
func takesRole(p *catalog.Param) bool {
	numeric := p.Type == catalog.Int || p.Enum == nil || p.Enum[0][0] <= '9'
	return numeric && (strings.Contains(p.Name, "access_level") || p.Name == "group_access")
}

func accessLevel(p *catalog.Param, word string) (string, bool) {
	if !takesRole(p) {
		return "", false
	}
	word = catalog.SnakeCase(word)
	for _, role := range roles {
		if word == role.name || word == role.name+"s" {
			return role.level, true
		}
	}
	return "", false
}

// takesCommas reports whether GitLab reads the string as a list.
func takesCommas(p *catalog.Param) bool {
	return p.Type == catalog.String && p.Enum == nil && !p.InPath &&
		(strings.HasSuffix(p.Name, "s") || p.Name == "email" || p.Name == "in")
}

func kindOf(p *catalog.Param) string {
	switch {
	case takesRole(p):
		return "number or role (guest, planner, reporter, developer, maintainer, owner)"
	case p.Type == catalog.Int:
		return "whole number"
	case p.Type == catalog.Bool:
		return "boolean"
	}
	return "string"
}
