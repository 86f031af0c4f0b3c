package authserver_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver"
	"github.com/gitlab-mcp/gitlab-mcp/internal/authserver/authtest"
)

// FuzzSealed splices bytes into each kind of sealed value, and shows the result to every endpoint that opens one.
func FuzzSealed(f *testing.F) {
	for kind := range uint8(6) {
		f.Add(kind, uint16(4), uint8(1), "2") // another version
		f.Add(kind, uint16(20), uint8(0), "\n")
		f.Add(kind, uint16(6), uint8(255), "")
		f.Add(kind, uint16(65535), uint8(0), "=")
	}
	f.Fuzz(func(t *testing.T, kind uint8, at uint16, removed uint8, inserted string) {
		w := newWorld(t)
		tokens := w.SignIn(nil)
		page := w.Authorize(nil)
		_, form, _ := strings.Cut(page.Body, `name="request" value="`)
		form, _, _ = strings.Cut(form, `"`)
		state := w.Decide(page, "allow").Param("state")
		values := []string{w.ID, form, state, w.Code(nil), tokens.Get("access_token"), tokens.Get("refresh_token")}
		original := values[int(kind)%len(values)]
		start := min(int(at), len(original))
		forged := original[:start] + inserted + original[min(start+int(removed), len(original)):]
		if forged == original {
			return
		}
		w.holds(!w.opens(forged, authserver.ReadOnly), "a forged token is refused")
		for _, answer := range []authtest.Answer{
			w.Authorize(url.Values{"client_id": {forged}}),
			w.Post(issuer+"/oauth/consent", url.Values{"request": {forged}, "decision": {"allow"}}, nil),
			w.Visit(issuer + "/oauth/callback?code=x&state=" + url.QueryEscape(forged)),
			w.Redeem(forged, nil),
			w.Refresh(forged, nil),
		} {
			w.refused(answer, 400, "invalid_")
		}
	})
}

// Registered clients keep their ids for years, so a change to the format needs a new version beside this one.
func TestAValueOfFormatOneStillOpens(t *testing.T) {
	w := newWorld(t)
	w.ID = "gmcp1.jvo-ZP4cVPbec-qlgjeEVEdBGH7ULJFp6VRC1_pZI9gL0GrllPvUYEmmcnOtu6IQlVYyFwTuk5" +
		"C0kKUppqJpjfXO-n1kxLCLjmkRgZzfN3lROFV5lUb1iCOyWnF2"
	w.want(w.Authorize(nil), 200, "Test client")
}
