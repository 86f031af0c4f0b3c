package transfer

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"path/filepath"
	"slices"
	"time"
)

const (
	binaryType       = "application/octet-stream"
	progressInterval = 200 * time.Millisecond
)

// Content is bytes at hand, or a local file that is opened only when it is sent.
type Content struct {
	data []byte
	path string
	size int64
}

// Bytes returns content that is at hand.
func Bytes(data []byte) Content { return Content{data: data, size: int64(len(data))} }

// File returns a file inside the allowed folders as content.
func (d Dirs) File(path string) (Content, error) {
	file, size, err := d.Open(path)
	if err != nil {
		return Content{}, err
	}
	return Content{path: path, size: size}, file.Close()
}

// A Part is a file in a form.
type Part struct {
	Field, Filename string
	Content         Content
}

// A Body is a request's body of known length, which can be streamed more than once.
type Body struct {
	ContentType string
	pieces      []Content
}

// Raw returns a body that is the content alone.
func Raw(content Content) Body { return Body{binaryType, []Content{content}} }

// Form returns a multipart form of the fields and then the files.
func Form(fields url.Values, files []Part) Body {
	var framing bytes.Buffer // it takes every write, so the form's errors need no check
	form := multipart.NewWriter(&framing)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		for _, value := range fields[name] {
			_ = form.WriteField(name, value)
		}
	}
	var pieces []Content
	for _, file := range files {
		_, _ = form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(file.Field, file.Filename)},
			"Content-Type":        {cmp.Or(mime.TypeByExtension(filepath.Ext(file.Filename)), binaryType)},
		})
		pieces = append(pieces, Bytes(bytes.Clone(framing.Bytes())), file.Content)
		framing.Reset()
	}
	_ = form.Close()
	return Body{form.FormDataContentType(), append(pieces, Bytes(framing.Bytes()))}
}

// Length returns the body's size in bytes.
func (b Body) Length() (length int64) {
	for _, piece := range b.pieces {
		length += piece.size
	}
	return length
}

// Open returns the body from its start. Its files are held to the allowed folders again.
func (b Body) Open(allowed Dirs, progress Progress) (io.ReadCloser, error) {
	var body openBody
	readers := make([]io.Reader, len(b.pieces))
	for i, piece := range b.pieces {
		if piece.path == "" {
			readers[i] = bytes.NewReader(piece.data)
			continue
		}
		file, _, err := allowed.Open(piece.path)
		if err != nil {
			return nil, errors.Join(err, body.Close())
		}
		body.files = append(body.files, file)
		readers[i] = io.LimitReader(file, piece.size)
	}
	body.Reader = Metered(io.MultiReader(readers...), b.Length(), progress)
	return body, nil
}

type openBody struct {
	io.Reader
	files []io.Closer
}

func (b openBody) Close() (err error) {
	for _, file := range b.files {
		err = errors.Join(err, file.Close())
	}
	return err
}

// Progress is told how far a transfer is; total is 0 if unknown.
type Progress func(done, total float64, unit string)

// Metered returns a reader that reports its progress now and then, and at the total if that is known.
func Metered(from io.Reader, total int64, progress Progress) io.Reader {
	return &meter{from: from, total: max(total, 0), progress: progress}
}

type meter struct {
	from        io.Reader
	progress    Progress
	done, total int64
	reported    time.Time
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.from.Read(p)
	m.done += int64(n)
	if n > 0 && (m.done == m.total || time.Since(m.reported) > progressInterval) {
		m.reported = time.Now()
		m.progress(float64(m.done), float64(m.total), "bytes")
	}
	return n, err
}
