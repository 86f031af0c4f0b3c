package hook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlabtest"
)

func TestHistoryOfAText(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		push(s, "main", "old.txt", "start\n")
		added := push(s, "main", "old.txt", "start\nneedle\n")
		removed := push(s, "main", "old.txt", "start\n")
		s.Call("repository.edit", inProject(`"branch":"main","commit_message":"Move",
			"edits":[{"path":"old.txt","move_to":"new.txt"}]`))
		s.Call("branch.create", inProject(`"branch_name":"side","ref":"main"`))
		addedAgain := push(s, "side", "new.txt", "start\nNeedle\n")
		push(s, "side", "new.txt", "start\nNeedle\nmore\n")
		push(s, "main", "other.txt", "")
		iid := mergeBranch(s, "side")

		for _, params := range []string{`"path":"new.txt","search":"needle"`, `"search":"needle"`} {
			expect(t, s.Call("repository.file_history", inProject("%s", params)),
				"commits.#.short_id", fmt.Sprintf("[%q,%q,%q]", addedAgain, removed, added),
				"commits.#.change", `["added","removed","added"]`,
				"commits.#.path", `["new.txt","old.txt","old.txt"]`,
				"commits.#.merge_request_iid", "["+iid+"]")
		}
		expect(t, s.Call("repository.file_history", inProject(`"path":"new.txt","search":"never"`)), "commits", "[]")
		s.Refused("repository.file_history", inProject(`"path":"absent","search":"needle"`), "has a file")
		s.Refused("repository.file_history", inProject(`"path":"webhook","search":"needle"`), "not a folder")

		blamed := s.Call("repository.file_blame", inProject(`"file_path":"new.txt","start_line":2,"end_line":2`))
		expect(t, blamed, "ranges.#.lines", `["Needle"]`, "ranges.0.merge_request_iid", iid)
	})
}

func TestALongHistoryIsHalved(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	var wanted string
	for i := range 200 {
		id := push(s, "main", "a", fmt.Sprint(i, strings.Repeat(" needle", min(i/77, 1))))
		if i == 77 {
			wanted = id
		}
	}
	s.Server.Requests()
	result := s.Call("repository.file_history", inProject(`"path":"a","search":"needle"`))
	expect(t, result, "commits.#.short_id", `["`+wanted+`"]`)
	expectText(t, result, "not every version was read")
	sent := len(s.Server.Requests())
	if sent > 70 {
		t.Errorf("it took %d requests", sent)
	}
}

func TestARefThatDoesNotExistIsNoEmptyList(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	s.Refused("repository.commit_list", inProject(`"ref_name":"mian"`), `no branch, tag or commit "mian"`)
	s.Refused("repository.commit_list", inProject(`"ref_name":"v1.0.0..absent"`), `"absent"`)
	s.Refused("repository.file_history", inProject(`"path":"main.go","ref_name":"mian"`), `"mian"`)
	s.Refused("search.code", inProject(`"query":"func","ref":"mian"`), `"mian"`)
	expect(t, s.Call("repository.commit_list", inProject(`"ref_name":"main..main"`)), "commits", "[]")
}

func TestContributorsStartWithTheMostCommits(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		for i := range 9 {
			push(s, "main", "a", fmt.Sprint(i))
		}
		expect(t, s.Call("repository.contributors", inProject(`"per_page":1`)), "contributors.#.name", `["Demo User"]`)
		expect(t, s.Call("repository.contributors", inProject(`"order_by":"name","per_page":1`)),
			"contributors.#.name", `["Demo Developer"]`)
		if !s.Since("17.4") {
			s.Refused("repository.contributors", inProject(`"ref":"v1.0.0"`), "17.4")
		}
	})
}

func TestArchiveOfABranchOrTag(t *testing.T) {
	gitlabtest.OnVersions(t, func(t *testing.T, s *gitlabtest.Demo) {
		s.Server.Reply("GET /projects/42/repository/archive", 200, "\x1f\x8b\x00")
		s.Call("repository.archive", inProject(`"sha":"v1","ref_type":"tags"`))
		want := "sha=refs%2Ftags%2Fv1"
		if s.Since("19.4") {
			want = "ref_type=tags&sha=v1"
		}
		got := s.Server.Requests()[0].Query.Encode()
		if got != want {
			t.Errorf("sent %s, want %s", got, want)
		}
	})
}

func TestCompareNamesItsFilesFirst(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	const compare = `"from":"v1.1.0","to":"main"`
	push(s, "main", "a.txt", numberedLines(1500, "line"))
	for i := range 200 {
		push(s, "main", "z.txt", fmt.Sprintln(i))
	}
	result := s.Call("repository.compare", inProject(compare))
	expect(t, result, `files.#(path=="a.txt").added`, "1500", `files.#(path=="z.txt").added`, "1")
	if !result.Cut || strings.Index(result.Markdown, "z.txt") > strings.Index(result.Markdown, "## commits") {
		t.Errorf("the files do not lead a cut result:\n%.1500s", result.Markdown)
	}
	expect(t, s.Call("repository.compare", inProject(`"from":"v1.0.0","to":"v1.1.0"`)), "files", "",
		"commits_count", "4")
}

func TestAPageTokenAsksForKeysetPaging(t *testing.T) {
	s := gitlabtest.Sample(t, demo.Newest)
	for _, action := range []string{"branch.list", "tag.list"} {
		s.Call(action, inProject(`"page_token":"a"`))
		sent := s.Server.Requests()[0]
		if sent.Query.Get("pagination") != "keyset" {
			t.Errorf("sent %v", sent)
		}
	}
}
