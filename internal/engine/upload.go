package engine

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/transfer"
)

// attachFiles gives a request its streamed body: the file alone, or a form that also takes the query's parameters.
func (s *step) attachFiles(request *gitlab.Request) error {
	files, err := s.files()
	if err != nil {
		return fmt.Errorf("%s: %w", s.Action.ID, err)
	}
	var body transfer.Body
	switch {
	case !s.Action.Is(catalog.RawUpload):
		body = transfer.Form(request.Query, files)
		request.Query = nil
	case len(files) > 0:
		body = transfer.Raw(files[0].Content)
	}
	request.Upload = &gitlab.Upload{
		ContentType: body.ContentType,
		Length:      body.Length(),
		Open:        func() (io.ReadCloser, error) { return body.Open(s.engine.options.AllowedDirs, s.progress) },
	}
	return nil
}

// files returns what the file parameters hold. Only an action's first may come as content_base64, or be renamed.
func (s *step) files() (files []transfer.Part, err error) {
	encoded := s.Args.Get("content_base64")
	filename := s.Args.String("filename")
	for _, p := range s.Action.Params() {
		if p.Type != catalog.File {
			continue
		}
		file := transfer.Part{Field: p.WireName(), Filename: filename}
		switch path := s.Args.String(p.Name); {
		case encoded.Exists() && path != "":
			err = fmt.Errorf("give %s or content_base64, not both", p.Name)
		case encoded.Exists() && filename == "" && !s.Action.Is(catalog.RawUpload):
			err = errors.New("content_base64 needs a filename")
		case encoded.Exists():
			file.Content, err = decodeContent(encoded.Str)
			files = append(files, file)
		case path != "":
			file.Filename = cmp.Or(filename, filepath.Base(path))
			file.Content, err = s.engine.options.AllowedDirs.File(path)
			files = append(files, file)
		}
		if err != nil {
			return nil, err
		}
		encoded = gjson.Result{}
		filename = ""
	}
	return files, nil
}

func decodeContent(encoded string) (transfer.Content, error) {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n "))
	if err != nil {
		return transfer.Content{}, fmt.Errorf("content_base64: %w", err)
	}
	return transfer.Bytes(data), nil
}
