package engine

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/textproto"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
)

// A piece is part of a request body: bytes at hand, or a local file that is opened when it is sent.
type piece struct {
	data []byte
	path string
	size int64
}

func bytesPiece(data []byte) piece { return piece{data: bytes.Clone(data), size: int64(len(data))} }

// attachFiles gives a request its streamed body: the file alone, or a form that also takes the query's parameters.
func (s *step) attachFiles(request *gitlab.Request) error {
	var pieces []piece
	var framing bytes.Buffer
	form := multipart.NewWriter(&framing)
	raw, first := s.Action.Is(catalog.RawUpload), true
	if !raw {
		for _, name := range slices.Sorted(maps.Keys(request.Query)) {
			for _, value := range request.Query[name] {
				_ = form.WriteField(name, value) // a buffer takes every write
			}
		}
		request.Query = nil
	}
	for _, p := range s.Action.Params() {
		if p.Type != catalog.File {
			continue
		}
		content, name, err := s.fileContent(p.Name, first)
		if first = false; err != nil {
			return fmt.Errorf("%s: %w", s.Action.ID, err)
		}
		if content == nil {
			continue
		}
		if !raw {
			if name == "" {
				return errors.New(s.Action.ID + ": content_base64 needs a filename")
			}
			_, _ = form.CreatePart(textproto.MIMEHeader{
				"Content-Disposition": {multipart.FileContentDisposition(p.WireName(), name)},
				"Content-Type":        {cmp.Or(mime.TypeByExtension(filepath.Ext(name)), "application/octet-stream")},
			})
		}
		pieces = append(pieces, bytesPiece(framing.Bytes()), *content)
		framing.Reset()
	}
	request.Upload = &gitlab.Upload{ContentType: "application/octet-stream"}
	if !raw {
		_ = form.Close()
		pieces, request.Upload.ContentType = append(pieces, bytesPiece(framing.Bytes())), form.FormDataContentType()
	}
	for _, p := range pieces {
		request.Upload.Length += p.size
	}
	request.Upload.Open = func() (io.ReadCloser, error) { return s.openPieces(pieces, request.Upload.Length) }
	return nil
}

// fileContent returns what a file parameter holds, or nil. Only an action's first may come as content_base64.
func (s *step) fileContent(param string, first bool) (content *piece, name string, err error) {
	path, inline := s.Args.String(param), first && s.Args.Has("content_base64")
	if first {
		name = s.Args.String("filename")
	}
	switch {
	case inline && path != "":
		return nil, "", fmt.Errorf("give %s or content_base64, not both", param)
	case inline:
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(s.Args.String("content_base64"), "=\r\n "))
		if err != nil {
			return nil, "", fmt.Errorf("content_base64: %w", err)
		}
		return &piece{data: data, size: int64(len(data))}, name, nil
	case path == "":
		return nil, "", nil
	}
	file, size, err := s.engine.options.AllowedDirs.Open(path)
	if err != nil {
		return nil, "", err
	}
	return &piece{path: path, size: size}, cmp.Or(name, filepath.Base(path)), file.Close()
}

func (s *step) openPieces(pieces []piece, length int64) (io.ReadCloser, error) {
	body := &progressReader{call: s, total: length}
	readers := make([]io.Reader, len(pieces))
	for i, p := range pieces {
		if readers[i] = bytes.NewReader(p.data); p.path == "" {
			continue
		}
		file, _, err := s.engine.options.AllowedDirs.Open(p.path)
		if err != nil {
			return nil, errors.Join(err, body.Close())
		}
		readers[i], body.open = io.LimitReader(file, p.size), append(body.open, file)
	}
	body.from = io.MultiReader(readers...)
	return body, nil
}

// A progressReader reports progress on the bytes that pass through it.
type progressReader struct {
	call        *step
	from        io.Reader
	open        []io.Closer
	done, total int64
	reported    time.Time
}

func (t *progressReader) Read(p []byte) (int, error) {
	n, err := t.from.Read(p)
	if t.done += int64(n); n > 0 && (t.done == t.total || time.Since(t.reported) > 200*time.Millisecond) {
		t.reported = time.Now()
		t.call.progress(float64(t.done), float64(max(t.total, 0)), "bytes")
	}
	return n, err
}

func (t *progressReader) Close() (err error) {
	for _, file := range t.open {
		err = errors.Join(err, file.Close())
	}
	return err
}
