package cli_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gitlab-mcp/gitlab-mcp/internal/demo"
	"github.com/gitlab-mcp/gitlab-mcp/internal/screen"
)

func command(t *testing.T, url, line string, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "gitlab-mcp", strings.Fields(line)...)
	cmd.Dir = t.TempDir()
	cmd.Env = append([]string{"HOME=" + cmd.Dir, "GITLAB_URL=" + url, "GITLAB_TOKEN=" + demo.Token}, env...)
	return cmd
}

// inTerminal runs a command in a terminal of that width in which the user types, and returns what it shows.
func inTerminal(t *testing.T, cmd *exec.Cmd, width int, typed string) (string, error) {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("no terminal can be made:", err)
	}
	defer master.Close()
	fd := int(master.Fd())
	_ = unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)
	_ = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(width), Row: 24})
	number, _ := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	tty, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	_, _ = master.WriteString(typed)
	err = cmd.Start()
	tty.Close()
	if err != nil {
		t.Fatal(err)
	}
	shown, _ := io.ReadAll(master) // it ends with an error once the program has gone
	return strings.ReplaceAll(string(shown), "\r\n", "\n"), cmd.Wait()
}

var ourEscapes = regexp.MustCompile("\x1b\\[\\d+m|\x1b]8;;[^\x1b]*\x1b\\\\")

func TestTablesFitTheTerminal(t *testing.T) {
	url := serve(t, demo.New()).URL
	for _, line := range []string{
		"mr list acme/shop", "issue list acme/shop", "pipeline list acme/shop", "group projects acme", "branch list 42",
		"repository commit-list 42", "mr list acme/shop --group-by author --stats count",
		"mr list --help", "mr", "--help",
	} {
		for _, width := range []int{80, 120} {
			shown, err := inTerminal(t, command(t, url, line), width, "")
			if err != nil || strings.Contains(shown, "Next steps") || strings.Contains(shown, "|-|") {
				t.Errorf("%s: %v\n%s", line, err, shown)
			}
			for row := range strings.SplitSeq(ourEscapes.ReplaceAllString(shown, ""), "\n") {
				row = row[strings.LastIndex(row, "\r")+1:] // after a progress bar
				if screen.Width(row) > width {
					t.Errorf("%s is wider than %d: %s", line, width, row)
				}
			}
		}
	}
}

func TestColoursAndLinks(t *testing.T) {
	url := serve(t, demo.New()).URL
	for line, want := range map[string]string{
		"mr diff -p 42 1":           "\x1b[32m+retry_delay: 2\x1b[0m",
		"mr review-context -p 42 1": "\x1b[32m3+retry_delay: 2\x1b[0m",
		"issue list 42":             "/-/issues/2\x1b\\Document the event format\x1b]8;;",
	} {
		shown, _ := inTerminal(t, command(t, url, line), 120, "")
		if !strings.Contains(shown, want) {
			t.Errorf("%s lacks %q: %q", line, want, shown)
		}
		shown, _ = inTerminal(t, command(t, url, line, "NO_COLOR=1"), 120, "")
		if strings.Contains(shown, "\x1b") {
			t.Errorf("%s with NO_COLOR: %q", line, shown)
		}
	}
}

func TestOnlyAYesConfirms(t *testing.T) {
	var deletions atomic.Int32
	sample := demo.New()
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			deletions.Add(1)
		}
		sample.ServeHTTP(w, r)
	})).URL
	for _, line := range []string{"issue delete 1,2 -p 42", "call project.delete project_id=42 confirm=true"} {
		for _, answer := range []string{"\n", "yep\n", "\x04"} {
			shown, err := inTerminal(t, command(t, url, line), 80, answer)
			if err == nil || deletions.Load() > 0 || !strings.Contains(shown, "[y/N]") {
				t.Fatalf("%s after %q: %v\n%s", line, answer, err, shown)
			}
		}
	}
	shown, err := inTerminal(t, command(t, url, "issue delete 1,2 -p 42"), 80, "Y\n")
	if err != nil || deletions.Load() != 2 || strings.Count(shown, "[y/N]") != 1 {
		t.Errorf("%v after %d deletions:\n%s", err, deletions.Load(), shown)
	}
}

func TestOutputThatIsLostFails(t *testing.T) {
	url := serve(t, demo.New()).URL
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	for _, line := range []string{
		"call issue.list project_id=42", "issue list 42 --json", "issue list 42 -q .issues[].title", "find issue",
		"repository file-raw config.yml -p 42", "doctor", "--version", "completion bash",
	} {
		var said bytes.Buffer
		cmd := command(t, url, line)
		cmd.Stdout = full
		cmd.Stderr = &said
		if cmd.Run() == nil || !strings.Contains(said.String(), "no space left") {
			t.Errorf("%s: %v: %s", line, cmd.ProcessState, &said)
		}
	}
}

func TestPipedDownloadsAreExact(t *testing.T) {
	for _, content := range [][]byte{nil, bytes.Repeat([]byte("\x1b\x00\xff\r\n"), 2<<20)} {
		url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.URL.Path, "/artifacts") {
				gitLab(w, r)
				return
			}
			w.Header().Set("Content-Type", "application/octet-stream")
			_, _ = w.Write(content)
		})).URL
		got, err := command(t, url, "job artifacts 7 -p 1", "GITLAB_TOKEN=glpat-api").Output()
		if err != nil || !bytes.Equal(got, content) {
			t.Errorf("got %d bytes of %d: %v", len(got), len(content), err)
		}
	}
}

func TestASignalStillPrintsWhatWasDone(t *testing.T) {
	for _, signal := range []os.Signal{unix.SIGTERM, unix.SIGHUP, unix.SIGINT} {
		sample := demo.New()
		stuck := make(chan bool, 1)
		var writes atomic.Int32
		url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodPost || writes.Add(1) == 1 {
				sample.ServeHTTP(w, r)
				return
			}
			_, _ = io.Copy(io.Discard, r.Body)
			stuck <- true
			<-r.Context().Done()
		})).URL
		var printed bytes.Buffer
		const comments = `[{"body":"a"},{"body":"b"},{"body":"c"}]`
		const counts = ".outcomes|[.done,(.unknown,.not_tried|length)]"
		cmd := command(t, url, "issue note-create 1 -p 42 --each "+comments+" -q "+counts)
		cmd.Stdout = &printed
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		select {
		case <-stuck:
			_ = cmd.Process.Signal(signal)
			_ = cmd.Process.Signal(signal) // as under npx
		case err := <-ended:
			t.Fatalf("the call did not get that far: %v", err)
		}
		if err := <-ended; err == nil || printed.String() != "[1,1,1]\n" {
			t.Errorf("after %v: %v, and %q", signal, err, &printed)
		}
	}
}
