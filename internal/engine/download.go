package engine

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/render"
	"github.com/gitlab-mcp/gitlab-mcp/internal/transfer"
)

const (
	maxInline   = 8 << 20 // a larger download must be saved
	maxImage    = 3 << 20 // as base64 it stays under what models take
	base64Share = 4       // binary content may take this fraction of a result
)

var (
	savedView  = &catalog.View{Name: "download"}
	sourceView = &catalog.View{Name: "file", Row: "type size converted_from content:code content_base64:code"}
	outputView = &catalog.View{Name: "file", Row: "type size converted_from content:log content_base64:code"}

	imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}
)

// download saves the answer at output_path, whole or not at all.
func (s *step) download(ctx context.Context, request *gitlab.Request) (*Reply, error) {
	path := s.Args.String("output_path")
	destination, err := s.engine.options.AllowedDirs.Destination(path, s.Args.Bool("overwrite"))
	if err != nil {
		return nil, err
	}
	defer destination.Close()
	reply, err := s.transmit(ctx, request)
	if err != nil {
		return nil, err
	}
	defer reply.Stream.Close()
	saved, err := destination.Save(transfer.Metered(reply.Stream, reply.Length, s.progress))
	if err != nil {
		return nil, fmt.Errorf("%s was not written: %w", path, err)
	}
	receipt := ReplyOf(saved)
	receipt.View = savedView
	return receipt, nil
}

// inline puts a download into the result.
func (s *step) inline(ctx context.Context, reply *Reply) (*Reply, error) {
	defer reply.Stream.Close()
	const limit = "%s: the file is larger than the %d MiB that can be shown; save it with output_path"
	tooLarge := fmt.Errorf(limit, s.Action.ID, maxInline>>20)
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
	shown.Image = content.Image
	shown.View = outputView
	if s.Action.Is(catalog.Source) {
		shown.View = sourceView
	}
	return shown, nil
}

// Content is a file as a result shows it: as text, as an image, or in base64 if it is small.
type Content struct {
	Type          string        `json:"type,omitempty"`
	Size          int           `json:"size"`
	ConvertedFrom string        `json:"converted_from,omitempty"` // the file's encoding, unless that is UTF-8
	Text          *string       `json:"content,omitempty"`
	Base64        string        `json:"content_base64,omitempty"`
	Image         *render.Image `json:"-"`
}

// contentOf decides how to show a file's bytes.
func (s *step) contentOf(data []byte) Content {
	if text, encoding, isText := transfer.Text(data); isText {
		if encoding != "" {
			s.notice("The file is not UTF-8. It is shown converted from %s; written back, it would be UTF-8.", encoding)
		}
		return Content{Size: len(data), ConvertedFrom: encoding, Text: &text}
	}
	kind, _, _ := strings.Cut(http.DetectContentType(data), ";")
	if kind == "text/plain" { // the sniffer's word for anything that starts without control characters
		kind = "application/octet-stream"
	}
	content := Content{Type: kind, Size: len(data)}
	switch {
	case slices.Contains(imageTypes, kind) && len(data) <= maxImage:
		content.Image = &render.Image{MIME: kind, Data: data}
	case len(data) <= s.budget()/base64Share:
		content.Base64 = base64.StdEncoding.EncodeToString(data)
	default:
		s.notice("The content is not text and is too large to show; a download with output_path saves it.")
	}
	return content
}
