package authserver

import (
	"encoding/json"
	"net/http"
	"net/url"
)

// An oauthError is a refusal in the standard's terms. Its description never repeats the request.
type oauthError struct {
	status      int
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func badRequest(code, description string) *oauthError {
	return &oauthError{http.StatusBadRequest, code, description}
}

// jsonEndpoint serves an endpoint that programs call.
func jsonEndpoint[T any](status int, answer func(*http.Request) (T, *oauthError)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		result, refused := answer(r)
		if refused != nil {
			writeError(w, refused)
			return
		}
		writeJSON(w, status, result)
	}
}

// pageEndpoint serves an endpoint that a browser visits. A refusal is shown, and redirects nowhere.
func pageEndpoint(serve func(http.ResponseWriter, *http.Request) *oauthError) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		refused := serve(w, r)
		if refused != nil {
			showError(w, refused, nil)
		}
	}
}

func writeError(w http.ResponseWriter, e *oauthError) {
	if e.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="gitlab-mcp"`)
	}
	writeJSON(w, e.status, e)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

// checkSingle refuses a repeated parameter, which two programs might read in two ways. RFC 8707 lets resource repeat.
func checkSingle(params url.Values) *oauthError {
	for name, values := range params {
		if len(values) > 1 && name != "resource" {
			return badRequest("invalid_request", "a parameter is given more than once")
		}
	}
	return nil
}

// readForm returns the parameters in a request's body; those in its address are ignored.
func readForm(r *http.Request) (url.Values, *oauthError) {
	if r.ParseForm() != nil || len(r.PostForm) == 0 {
		return nil, badRequest("invalid_request", "send an application/x-www-form-urlencoded body of at most 64 KiB")
	}
	return r.PostForm, checkSingle(r.PostForm)
}
