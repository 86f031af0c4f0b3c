package authserver

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"net/url"
)

//go:embed pages.css
var style string

// markup is HTML that is safe to send. The pages use no html/template, which would
// make the linker keep every method of every package, and so slow each start on stdio.
type markup string

// fill puts values into a layout's %s places. Whatever is not markup is escaped.
func fill(layout markup, values ...any) markup {
	for i, value := range values {
		if _, isMarkup := value.(markup); !isMarkup {
			values[i] = html.EscapeString(fmt.Sprint(value))
		}
	}
	return markup(fmt.Sprintf(string(layout), values...))
}

const pageLayout = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>%s</style>
<main>%s</main>
</html>
`

// showPage sets no form-action: browsers hold every later redirect to it, a company's sign-on included.
func showPage(w http.ResponseWriter, status int, title string, body markup) {
	sum := sha256.Sum256([]byte(style))
	policy := "default-src 'none'; base-uri 'none'; frame-ancestors 'none'; " +
		"style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("X-Frame-Options", "DENY")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = fmt.Fprint(w, fill(pageLayout, title, markup(style), body))
}

const consentLayout = `
<h1>Let <q><bdi id="client">%s</bdi></q> use GitLab as you?</h1>
<p>%s</p>
<dl>
<dt>GitLab</dt><dd>%s</dd>
<dt>It may</dt><dd>%s <span class="detail">Scope <code>%s</code></span></dd>
<dt>Access goes to</dt><dd><strong>%s</strong> <code class="detail">%s</code></dd>
</dl>
<p class="warning">%s</p>
<form method="post" action="consent">
<input type="hidden" name="request" value="%s">
<button name="decision" value="deny">Cancel</button>
<button name="decision" value="allow" class="primary">Allow and continue to GitLab</button>
</form>
`

func showConsent(w http.ResponseWriter, c client, in signIn, instance *url.URL, sealed string) {
	identity := markup("The program chose this name itself, and nobody has checked it.")
	if c.publisher != "" {
		identity = fill("This name is published by <strong>%s</strong>.", c.publisher)
	}
	rights := "Read and change everything that you can."
	if in.Scope == ScopeRead {
		rights = "Read everything that you can, and change nothing."
	}
	destination, _ := url.Parse(in.RedirectURI)
	warning := "Allow this only if you have just begun connecting, and you trust that site with your account."
	if isLoopback(destination) {
		warning = "That address is a program on this computer, and any program can use any name. " +
			"Allow this only if you have just begun connecting."
	}
	body := fill(consentLayout,
		cmp.Or(c.Name, "a program without a name"), identity,
		instance,
		rights, in.Scope,
		destination.Hostname(), in.RedirectURI,
		warning, sealed,
	)
	showPage(w, http.StatusOK, "Allow access to GitLab?", body)
}

const errorLayout = `
<h1>Signing in failed</h1>
<p class="warning">%s.</p>
<p class="detail">Error <code>%s</code></p>
%s`

// showError offers a way back to the client if back is not nil.
func showError(w http.ResponseWriter, e *oauthError, back *url.URL) {
	var link markup
	if back != nil {
		link = fill(`<p><a href="%s">Return to %s</a></p>`, back, back.Hostname())
	}
	showPage(w, e.status, "Signing in failed",
		fill(errorLayout, "The request was refused: "+e.Description, e.Code, link))
}
