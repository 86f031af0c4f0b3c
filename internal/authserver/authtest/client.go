package authtest

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"
)

// RedirectURI is where a Client says that it listens. Nothing is ever sent there.
const RedirectURI = "http://127.0.0.1:19876/callback"

// A Client is an MCP client together with its user's browser. Each method is one request, and follows no redirect.
type Client struct {
	Issuer   string
	ID       string
	User     string // who is signed in to GitLab
	Verifier string
	Answers  []Answer // all that it got

	t    testing.TB
	http *http.Client
}

// An Answer is a response that has been read.
type Answer struct {
	Status int
	Header http.Header
	Body   string
}

// Get returns a field of the JSON body.
func (a Answer) Get(path string) string { return gjson.Get(a.Body, path).String() }

// Location returns where the answer redirects to.
func (a Answer) Location() string { return a.Header.Get("Location") }

// Param returns a parameter of the Location.
func (a Answer) Param(name string) string {
	location, _ := url.Parse(a.Location())
	return location.Query().Get(name)
}

// NewClient returns a client that has not registered. A nil transport is the default one.
func NewClient(t testing.TB, issuer string, transport http.RoundTripper) *Client {
	c := &Client{Issuer: issuer, User: "1", Verifier: oauth2.GenerateVerifier(), t: t}
	c.http = &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	c.ForgetCookies()
	return c
}

// ForgetCookies makes it another browser.
func (c *Client) ForgetCookies() { c.http.Jar, _ = cookiejar.New(nil) }

func (c *Client) read(response *http.Response, err error) Answer {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	answer := Answer{response.StatusCode, response.Header, string(body)}
	c.Answers = append(c.Answers, answer)
	return answer
}

// Visit gets an address.
func (c *Client) Visit(address string) Answer {
	return c.read(c.http.Get(address)) //nolint:bodyclose // read closes it
}

// Post sends a form, with changes to it. A change to nil leaves a parameter out.
func (c *Client) Post(address string, form, changes url.Values) Answer {
	maps.Copy(form, changes)
	return c.read(c.http.PostForm(address, form)) //nolint:bodyclose // read closes it
}

// Register takes the id that it gets for the metadata; "" is that of a plain program on the user's computer.
func (c *Client) Register(metadata string) Answer {
	if metadata == "" {
		metadata = fmt.Sprintf(`{"client_name":"Test client","redirect_uris":[%q]}`, RedirectURI)
	}
	address := c.Issuer + "/oauth/register"
	//nolint:bodyclose // as above
	answer := c.read(c.http.Post(address, "application/json", strings.NewReader(metadata)))
	c.ID = answer.Get("client_id")
	return answer
}

// AuthorizeURL returns the address of the consent page, with changes to the usual request.
func (c *Client) AuthorizeURL(changes url.Values) string {
	params := url.Values{
		"response_type":         {"code"},
		"client_id":             {c.ID},
		"redirect_uri":          {RedirectURI},
		"state":                 {"a state & more"},
		"resource":              {c.Issuer + "/mcp"},
		"code_challenge":        {oauth2.S256ChallengeFromVerifier(c.Verifier)},
		"code_challenge_method": {"S256"},
	}
	maps.Copy(params, changes)
	return c.Issuer + "/oauth/authorize?" + params.Encode()
}

// Authorize opens the consent page.
func (c *Client) Authorize(changes url.Values) Answer { return c.Visit(c.AuthorizeURL(changes)) }

var hiddenRequest = regexp.MustCompile(`name="request" value="([^"]*)"`)

// Decide presses a button of the consent page: allow or deny.
func (c *Client) Decide(page Answer, decision string) Answer {
	c.t.Helper()
	field := hiddenRequest.FindStringSubmatch(page.Body)
	if field == nil {
		c.t.Fatalf("this is no consent page: %+v", page)
	}
	return c.Post(c.Issuer+"/oauth/consent", url.Values{"request": {field[1]}, "decision": {decision}}, nil)
}

// AtGitLab follows a redirect to GitLab and decides there: authorize or deny. It returns the callback's address.
func (c *Client) AtGitLab(redirect Answer, decision string) string {
	return c.Post(redirect.Location(), url.Values{"user": {c.User}, "decision": {decision}}, nil).Location()
}

// Callback allows everything, and returns the address to which GitLab sends the browser back.
func (c *Client) Callback(changes url.Values) string {
	return c.AtGitLab(c.Decide(c.Authorize(changes), "allow"), "authorize")
}

// Code goes through all of the browser's steps.
func (c *Client) Code(changes url.Values) string { return c.Visit(c.Callback(changes)).Param("code") }

// Redeem asks for the tokens of a code.
func (c *Client) Redeem(code string, changes url.Values) Answer {
	return c.Post(c.Issuer+"/oauth/token", url.Values{
		"grant_type":    {"authorization_code"},
		"client_id":     {c.ID},
		"code":          {code},
		"code_verifier": {c.Verifier},
		"redirect_uri":  {RedirectURI},
	}, changes)
}

// SignIn registers if it has to, and returns the answer with the tokens.
func (c *Client) SignIn(changes url.Values) Answer {
	c.t.Helper()
	if c.ID == "" {
		c.Register("")
	}
	tokens := c.Redeem(c.Code(changes), nil)
	if tokens.Status != http.StatusOK {
		c.t.Fatalf("signing in failed: %+v", tokens)
	}
	return tokens
}

// Refresh asks for new tokens.
func (c *Client) Refresh(token string, changes url.Values) Answer {
	form := url.Values{"grant_type": {"refresh_token"}, "client_id": {c.ID}, "refresh_token": {token}}
	return c.Post(c.Issuer+"/oauth/token", form, changes)
}

// Revoke ends a token.
func (c *Client) Revoke(token string) Answer {
	return c.Post(c.Issuer+"/oauth/revoke", url.Values{"client_id": {c.ID}, "token": {token}}, nil)
}
