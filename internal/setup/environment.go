package setup

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// envMode is how an entry brings the server the variables that the client would not pass on.
type envMode uint8

const (
	inherited   envMode = iota // the client runs in the user's terminal and passes everything on
	byName                     // the entry lists the names
	byReference                // the entry's values refer to the client's variables
	byValue                    // the client may not have them itself, so the entry holds all but secrets
)

// lastingVariables say where the login is and how to reach the network. They keep their values between sessions.
var lastingVariables = []string{
	"XDG_CONFIG_HOME", "GLAB_CONFIG_DIR", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy",
}

// sessionVariables lead to the system's key store, and change with each session.
var sessionVariables = []string{"DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"}

var basicVariables = []string{
	"HOME", "PATH", "USER", "LOGNAME", "SHELL", "TERM", "LANG", "TMPDIR",
	"APPDATA", "LOCALAPPDATA", "USERPROFILE", "USERNAME", "SYSTEMROOT", "SYSTEMDRIVE", "PATHEXT", "TEMP", "TMP",
}

func everything(_, _ string) bool { return true }

func basics(name, _ string) bool { return slices.Contains(basicVariables, strings.ToUpper(name)) }

// nothingSensitive is Gemini CLI's rule, as far as it concerns this server's variables.
func nothingSensitive(name, value string) bool {
	words := []string{"TOKEN", "SECRET", "PASSW", "KEY", "AUTH", "CRED", "PRIVATE", "CERT"}
	name = strings.ToUpper(name)
	sensitive := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	return !sensitive && !holdsPassword(value)
}

// holdsPassword reports whether a value may be a URL with credentials, as a proxy's can be.
func holdsPassword(value string) bool { return strings.Contains(value, "@") }

// A handover is what an entry says about variables.
type handover struct {
	values  map[string]string
	names   []string // for the client to pass on from its own environment
	missing []string // secrets that the entry cannot bring
}

func (c Client) handover(e Entry) handover {
	h := handover{values: map[string]string{}}
	maps.Copy(h.values, e.Env)
	if c.envMode == byName {
		h.names = slices.Concat(lastingVariables, sessionVariables, e.Secrets)
		return h
	}
	for _, name := range slices.Concat(lastingVariables, e.Secrets) {
		value := os.Getenv(name)
		secret := slices.Contains(e.Secrets, name) || holdsPassword(value)
		switch {
		case value == "":
		case c.envMode == byReference && !c.inherits(name, value):
			h.values[name] = fmt.Sprintf(c.reference, name)
		case c.envMode == byValue && secret:
			h.missing = append(h.missing, name)
		case c.envMode == byValue:
			h.values[name] = value
		}
	}
	return h
}

// Variables returns the variables that the client's entry sets, and the secret ones that the server may not get.
func (c Client) Variables(e Entry) (values map[string]string, missing []string) {
	h := c.handover(e)
	return h.values, h.missing
}

// environ returns the environment in which the client, started from this one, would start the server.
func (c Client) environ(s server) []string {
	environ := []string{}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if c.inherits(name, value) || slices.Contains(s.EnvVars, name) {
			environ = append(environ, variable)
		}
	}
	for name, value := range s.Env {
		environ = append(environ, name+"="+c.expand(value))
	}
	return environ
}

// expand replaces the references to variables in a value.
func (c Client) expand(value string) string {
	if c.reference == "" {
		return value
	}
	pattern := regexp.MustCompile(fmt.Sprintf(regexp.QuoteMeta(c.reference), `(\w+)`))
	return pattern.ReplaceAllStringFunc(value, func(reference string) string {
		return os.Getenv(pattern.FindStringSubmatch(reference)[1])
	})
}
