package engine

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
)

const (
	maxInline = 8 << 20 // a larger download must be saved
	maxImage  = 3 << 20 // as base64 it stays under what models take
)

var (
	savedView  = &catalog.View{Name: "download"}
	sourceView = &catalog.View{Name: "file", Row: "type size content:code content_base64:code"}
	outputView = &catalog.View{Name: "file", Row: "type size content:log content_base64:code"}
)

// download saves the answer under a temporary name, and gives it the real one only when it is whole.
func (s *step) download(ctx context.Context, request *gitlab.Request) (*Reply, error) {
	path, overwrite := s.Args.String("output_path"), s.Args.Bool("overwrite")
	root, target, err := s.engine.options.AllowedDirs.Confine(path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Lstat(target); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("output_path must name a file, and %s is not one", path)
	} else if err == nil && !overwrite {
		return nil, fmt.Errorf("%s exists; choose another output_path, or set overwrite to true", path)
	}
	reply, err := s.transmit(ctx, request)
	if err != nil {
		return nil, err
	}
	defer reply.Stream.Close()
	sum := sha256.New()
	body := &progressReader{call: s, from: io.TeeReader(reply.Stream, sum), total: reply.Length}
	if err := save(root, target, body, overwrite); err != nil {
		return nil, fmt.Errorf("%s was not written: %w", path, err)
	}
	saved := ReplyOf(struct {
		Path   string `json:"output_path"`
		Size   int64  `json:"size"`
		SHA256 string `json:"sha256"`
	}{filepath.Join(root.Name(), target), body.done, hex.EncodeToString(sum.Sum(nil))})
	saved.View = savedView
	return saved, nil
}

func save(root *os.Root, target string, body io.Reader, overwrite bool) error {
	if err := root.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(target), "."+rand.Text()+".part")
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(temporary) }()
	defer file.Close()
	if _, err := io.Copy(file, body); err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	if overwrite {
		return root.Rename(temporary, target)
	}
	return root.Link(temporary, target) // fails if the name was taken meanwhile
}

// inline puts a download into the result.
func (s *step) inline(ctx context.Context, reply *Reply) (*Reply, error) {
	defer reply.Stream.Close()
	tooLarge := fmt.Errorf(
		"%s: the file is larger than the %d MiB that can be shown; save it with output_path",
		s.Action.ID,
		maxInline>>20,
	)
	if reply.Length > maxInline {
		return nil, tooLarge
	}
	data, err := gitlab.ReadAll(ctx, io.LimitReader(reply.Stream, maxInline+1), reply.Length)
	if err != nil {
		return nil, fmt.Errorf("%s: the download broke off: %w", s.Action.ID, err)
	}
	if len(data) > maxInline {
		return nil, tooLarge
	}
	content := s.contentOf(data)
	shown := ReplyOf(content)
	shown.Image, shown.View = content.Image, outputView
	if slices.Contains([]string{"repository", "snippet", "mr_review", "template"}, s.Action.Domain) {
		shown.View = sourceView
	}
	return shown, nil
}

// Content is a file as a result shows it: as text if that loses nothing, as an image, or in base64 if it is small.
type Content struct {
	Type   string        `json:"type,omitempty"`
	Size   int           `json:"size"`
	Text   *string       `json:"content,omitempty"`
	Base64 string        `json:"content_base64,omitempty"`
	Image  *render.Image `json:"-"`
}

// contentOf decides how to show a file's bytes.
func (s *step) contentOf(data []byte) Content {
	if utf8.Valid(data) && !slices.Contains(data, 0) {
		return Content{Size: len(data), Text: new(string(data))}
	}
	kind, _, _ := strings.Cut(http.DetectContentType(data), ";")
	if kind == "text/plain" { // the sniffer's word for anything without control characters
		kind = "application/octet-stream"
	}
	content := Content{Type: kind, Size: len(data)}
	switch {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) && len(data) <= maxImage:
		content.Image = &render.Image{MIME: kind, Data: data}
	case len(data) <= s.budget()/4:
		content.Base64 = base64.StdEncoding.EncodeToString(data)
	default:
		s.notice("The content is not UTF-8 text and is too large to show; a download with output_path saves it.")
	}
	return content
}
