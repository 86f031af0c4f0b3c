package gitlab

// This file tells the answers of whatever stands in front of GitLab from GitLab's own.

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// isFromGitLab looks for the header that GitLab's Rails application adds to every answer
// (labkit-ruby, lib/labkit/middleware/rack.rb).
func isFromGitLab(header http.Header) bool { return header.Get("X-Gitlab-Meta") != "" }

func isLabelledHTML(answer *http.Response) bool {
	if answer.StatusCode == http.StatusNoContent || answer.StatusCode == http.StatusNotModified {
		return false
	}
	mediaType := strings.ToLower(answer.Header.Get("Content-Type"))
	return strings.HasPrefix(mediaType, "text/html") || strings.HasPrefix(mediaType, "application/xhtml")
}

// isPage reports whether an answer that should be JSON is a web page, whatever its label.
func isPage(answer *http.Response, body string) bool {
	const longestOpening = len("<!doctype html")
	body = strings.TrimLeft(body, "\ufeff \t\r\n")
	switch {
	case strings.HasPrefix(body, "{"), strings.HasPrefix(body, "["):
		return false
	case answer.Header.Get("Content-Disposition") != "":
		return false
	case body == "":
		return isLabelledHTML(answer) && !isFromGitLab(answer.Header)
	}
	opening := strings.ToLower(body[:min(len(body), longestOpening)])
	return isLabelledHTML(answer) || opening == "<!doctype html" || strings.HasPrefix(opening, "<html")
}

// isPageInPlaceOfFile judges a download by its head, since a user's own file may be any HTML.
//
// GitLab labels a repository's files text/plain (workhorse/internal/headers/content_headers.go), and gives
// artifacts and files from disk a Content-Disposition (workhorse/internal/artifacts/entry.go; present_disk_file!
// in lib/api/helpers.rb). A file in object storage has the store's label, but GitLab relays it or redirects to it.
func isPageInPlaceOfFile(answer *http.Response, h hop) bool {
	isAttachment := answer.Header.Get("Content-Disposition") != ""
	return isLabelledHTML(answer) && !isAttachment && !isFromGitLab(answer.Header) && !h.vouched
}

func pageMessage(host string) string {
	return host + " sent an HTML page, not an API answer: " +
		"something in front of GitLab (a proxy, firewall or sign-in page) answered, or the address is wrong; " +
		"check GITLAB_URL, HTTPS_PROXY and NO_PROXY, and give an access proxy its headers in GITLAB_MCP_HEADERS"
}

// pageFailure leaves a write's outcome unknown: a proxy may also replace the answer to a request that it passed on.
func pageFailure(r *Request, status int, h hop) *failure {
	message := pageMessage(h.target.Host)
	if r.Writes {
		message += "; the write probably never reached GitLab"
	}
	return &failure{err: &Error{Status: status, Code: CodeNotGitLab, Message: message}}
}

const escapedSlashAdvice = "it must pass on the %2F in paths as it is " +
	"(Apache: AllowEncodedSlashes NoDecode, and nocanon on ProxyPass; nginx: no path in proxy_pass); " +
	"until then, name projects and groups by their numeric ids"

// routeUnknown is the Code of GitLab's answer to a path that matches no route.
const routeUnknown = "404 Not Found"

// explainEscapedSlash rewrites a refusal that a proxy caused by rejecting or decoding the path's %2F.
func explainEscapedSlash(e *Error, path string, header http.Header, isJSON bool) {
	if !strings.Contains(path, "%2F") || e.Status != http.StatusNotFound && e.Status != http.StatusBadRequest {
		return
	}
	switch {
	case !isJSON && !isFromGitLab(header):
		e.Message += "; if other calls work, a proxy refuses this path: " + escapedSlashAdvice
		e.Code = CodeNotGitLab
	case e.Code == routeUnknown && isOnEveryGitLab(path):
		e.Message = "GitLab did not recognize a route that every version has, so a proxy in front of it " +
			"decodes the path: " + escapedSlashAdvice
		e.Code = CodeNotGitLab
	}
}

// isOnEveryGitLab reports whether a path is one of a few everyday routes that no version or tier lacks.
func isOnEveryGitLab(path string) bool {
	below, isProject := strings.CutPrefix(path, "/api/v4/projects/")
	if !isProject {
		group, isGroup := strings.CutPrefix(path, "/api/v4/groups/")
		return isGroup && !strings.Contains(group, "/")
	}
	_, route, _ := strings.Cut(below, "/")
	return route == "" || slices.ContainsFunc(everydayCollections, func(collection string) bool {
		item, isBelow := strings.CutPrefix(route, collection+"/")
		return route == collection || isBelow && !strings.Contains(strings.TrimSuffix(item, "/raw"), "/")
	})
}

var everydayCollections = []string{
	"issues", "merge_requests", "pipelines", "jobs", "labels", "members",
	"repository/branches", "repository/commits", "repository/files", "repository/tags", "repository/tree",
}

// tunnelRefused is the status with which a proxy declined to connect.
type tunnelRefused int

func (t tunnelRefused) Error() string {
	const advice = "check the address and password in HTTPS_PROXY or HTTP_PROXY, or add GitLab's host to NO_PROXY"
	return fmt.Sprintf("the proxy answered %d %s; %s", int(t), http.StatusText(int(t)), advice)
}
