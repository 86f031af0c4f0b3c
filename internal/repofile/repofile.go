// Package repofile opens a repository's files for hooks and workflows, and gives their exact bytes.
//
// GitLab has two routes to a file (lib/api/files.rb). The JSON one loads it whole, gives the pointer of an LFS file,
// and converts some encodings to UTF-8 (doc/api/repositories.md). The raw one streams, and has the same facts in its
// headers, except when it sends an LFS object.
package repofile

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha1" //nolint:gosec // Git names its objects so
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/gitlab-mcp/gitlab-mcp/internal/catalog"
	"github.com/gitlab-mcp/gitlab-mcp/internal/engine"
	"github.com/gitlab-mcp/gitlab-mcp/internal/gitlab"
	"github.com/gitlab-mcp/gitlab-mcp/internal/jsonobj"
)

// The sizes that an LFS pointer can have (lib/gitlab/git/blob.rb).
const (
	MinPointerSize = 120
	MaxPointerSize = 200
)

const headSize = 64 << 10

// Place names a file by its path and ref, or by its blob id.
type Place struct {
	Project string `json:"project_id"`
	Path    string `json:"file_path,omitempty"`
	Ref     string `json:"ref,omitempty"`
	Blob    string `json:"sha,omitempty"`
}

// Info is what GitLab tells about a file.
type Info struct {
	Name         string `json:"file_name"`
	Path         string `json:"file_path"`
	Ref          string `json:"ref"`
	Size         int64  `json:"size"` // -1 if unknown
	BlobID       string `json:"blob_id"`
	CommitID     string `json:"commit_id"`
	LastCommitID string `json:"last_commit_id"`
	SHA256       string `json:"content_sha256"`
	Executable   bool   `json:"execute_filemode"`
	LFS          bool   `json:"lfs"` // Size, SHA256 and the content are then the LFS object's
}

// File is an open file. Until it is closed, it may count as a request in flight.
type File struct {
	Info
	content *bufio.Reader
	stream  io.Closer
}

func (f *File) Read(p []byte) (int, error) { return f.content.Read(p) }

// Close ends the download, however much of it was read.
func (f *File) Close() {
	if f.stream != nil {
		_ = f.stream.Close() // nothing is lost by a failure to stop reading
	}
}

// Head returns the file's first bytes without consuming them, and whether those are all.
func (f *File) Head() (head []byte, whole bool, err error) {
	head, err = f.content.Peek(f.content.Size())
	if errors.Is(err, io.EOF) {
		return head, true, nil
	}
	return head, false, err
}

// ErrTooLarge is the error of Bytes for a file past the limit.
var ErrTooLarge = errors.New("the file is too large")

// Bytes reads the whole file, within the memory that the process can afford.
func (f *File) Bytes(ctx context.Context, limit int64) ([]byte, error) {
	tooLarge := fmt.Errorf("%w: it has more than %d MiB", ErrTooLarge, limit>>20)
	if f.Size > limit {
		return nil, tooLarge
	}
	data, err := gitlab.ReadAll(ctx, io.LimitReader(f, limit+1), f.Size)
	if err != nil {
		return nil, fmt.Errorf("the download of %s broke off: %w", f.Path, err)
	}
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, nil
}

// IsMissing reports whether GitLab found the project and the ref, but no file at the path.
func IsMissing(err error) bool {
	refusal, refused := errors.AsType[*gitlab.Error](err)
	return refused && refusal.Status == http.StatusNotFound && strings.Contains(refusal.Message, "File Not Found")
}

// lacksRoute tells a bare 404. GitLab names the project, ref or file that it lacks, so this one is about the route,
// as behind a proxy that lets only some through. The other route may then serve.
func lacksRoute(err error) bool {
	refusal, refused := errors.AsType[*gitlab.Error](err)
	return refused && strings.EqualFold(refusal.Message, "404 Not Found")
}

// Stream opens a file of which only a part may be needed.
func Stream(ctx context.Context, c *engine.Call, at Place) (*File, error) {
	file, err := stream(ctx, c, at)
	if at.Blob == "" && lacksRoute(err) {
		return Whole(ctx, c, at)
	}
	return file, err
}

func stream(ctx context.Context, c *engine.Call, at Place) (*File, error) {
	file, err := download(ctx, c, at, false)
	if err != nil {
		return nil, err
	}
	return followPointer(ctx, c, at, file)
}

// Whole opens a file that will be read to its end.
func Whole(ctx context.Context, c *engine.Call, at Place) (*File, error) {
	reply, err := step(ctx, c, "repository.stored_file", jsonobj.From(at))
	return FromReply(ctx, c, at, reply, err)
}

// Stored returns a file as diffs show it: of an LFS file, the pointer.
func Stored(ctx context.Context, c *engine.Call, at Place) ([]byte, error) {
	const limit = 20 << 20
	reply, err := step(ctx, c, "repository.stored_file", jsonobj.From(at))
	if err == nil {
		return base64.StdEncoding.DecodeString(reply.JSON.Get("content").Str)
	}
	if !lacksRoute(err) {
		return nil, err
	}
	file, err := download(ctx, c, at, false)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Bytes(ctx, limit)
}

// FromReply is Whole for a hook that has asked the JSON route itself.
func FromReply(ctx context.Context, c *engine.Call, at Place, reply *engine.Reply, err error) (*File, error) {
	if gitlab.IsTooLarge(err) {
		return stream(ctx, c, at)
	}
	if err != nil {
		return nil, err
	}
	data, err := base64.StdEncoding.DecodeString(reply.JSON.Get("content").Str)
	if err != nil {
		return nil, fmt.Errorf("GitLab sent the file as broken base64: %w", err)
	}
	info := infoOf(reply.JSON.Get, int64(len(data)))
	if wasConverted(data, info) {
		exact, err := download(ctx, c, at.pinned(info), false)
		if err == nil {
			exact.Info = info
			return followPointer(ctx, c, at, exact)
		}
		if gitlab.StatusOf(err) != http.StatusNotFound { // or else what came is all that there is to go by
			return nil, err
		}
		info.Size = int64(len(data))
	}
	content := bufio.NewReaderSize(bytes.NewReader(data), min(len(data)+MaxPointerSize+1, headSize))
	return followPointer(ctx, c, at, &File{Info: info, content: content})
}

// Stat returns the facts of a file from the answer to a HEAD request.
func Stat(reply *engine.Reply) Info {
	return infoOf(func(field string) gjson.Result {
		value := reply.Header.Get("X-Gitlab-" + strings.ReplaceAll(field, "_", "-"))
		if value == "" {
			return gjson.Result{}
		}
		return gjson.Result{Type: gjson.String, Str: value}
	}, reply.Length)
}

func infoOf(field func(string) gjson.Result, length int64) Info {
	text := func(name string) string { return strings.Clone(field(name).Str) }
	info := Info{
		Name:         text("file_name"),
		Path:         text("file_path"),
		Ref:          text("ref"),
		Size:         length,
		BlobID:       cmp.Or(text("blob_id"), text("sha")),
		CommitID:     text("commit_id"),
		LastCommitID: text("last_commit_id"),
		SHA256:       text("content_sha256"),
		Executable:   field("execute_filemode").Bool(),
	}
	size := field("size")
	if size.Exists() {
		info.Size = size.Int()
	}
	return info
}

// wasConverted reports whether the JSON route's content is not the blob's bytes.
func wasConverted(data []byte, info Info) bool {
	if info.Size != int64(len(data)) {
		return true
	}
	// UTF-16 can keep its length as UTF-8, though not as ASCII.
	if !utf8.Valid(data) || utf8.RuneCount(data) == len(data) || len(info.BlobID) != 2*sha1.Size {
		return false
	}
	sum := sha1.New() //nolint:gosec // Git names its objects so
	fmt.Fprintf(sum, "blob %d\x00", len(data))
	sum.Write(data)
	return fmt.Sprintf("%x", sum.Sum(nil)) != info.BlobID
}

// pinned returns the place at the commit that was read, so that a second request meets the same file.
func (p Place) pinned(info Info) Place {
	p.Ref = cmp.Or(info.CommitID, p.Ref)
	return p
}

func download(ctx context.Context, c *engine.Call, at Place, lfs bool) (*File, error) {
	id := "repository.file_stream"
	args := jsonobj.From(at)
	if at.Blob != "" {
		id = "repository.blob_stream"
	}
	if lfs {
		args.Set("lfs", true)
	}
	reply, err := step(ctx, c, id, args)
	if err != nil {
		return nil, err
	}
	info := Stat(reply)
	info.Path = at.Path // a header cannot be trusted with every name
	info.BlobID = cmp.Or(info.BlobID, at.Blob)
	return &File{Info: info, content: bufio.NewReaderSize(reply.Stream, headSize), stream: reply.Stream}, nil
}

// https://github.com/git-lfs/git-lfs/blob/main/docs/spec.md
const pointerStart = "version https://git-lfs.github.com/spec/"

// followPointer returns the file itself or, if it is an LFS pointer, the object that it stands for.
func followPointer(ctx context.Context, c *engine.Call, at Place, file *File) (*File, error) {
	start, err := file.content.Peek(MaxPointerSize + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		file.Close()
		return nil, fmt.Errorf("the download of %s broke off: %w", at.Path, err)
	}
	if len(start) > MaxPointerSize || !bytes.HasPrefix(start, []byte(pointerStart)) {
		return file, nil
	}
	pointer := regexp.MustCompile(`\noid sha256:([0-9a-f]{64})\nsize (\d+)`).FindStringSubmatch(string(start))
	if pointer == nil {
		return file, nil
	}
	if at.Blob != "" {
		c.Warn("This blob is only the pointer to a file in Git LFS. repository.file_get reads the content by its path.")
		return file, nil
	}
	file.Close()
	object, err := download(ctx, c, at.pinned(file.Info), true)
	if gitlab.StatusOf(err) == http.StatusNotFound {
		return nil, fmt.Errorf("%s is stored in Git LFS, but the project lacks its object; "+
			"repository.file_raw with lfs=false gives the pointer", at.Path)
	}
	if err != nil {
		return nil, err
	}
	if object.BlobID != "" && object.Size == file.Size { // lib/api/files.rb sends the blob where LFS is off
		c.Warn("%s is a pointer to Git LFS, which is switched off for the project, so only the pointer was read.",
			at.Path)
		object.Info = file.Info
		return object, nil
	}
	object.Info = file.Info
	object.LFS = true
	object.SHA256 = pointer[1]
	object.Size, _ = strconv.ParseInt(pointer[2], 10, 64) // digits; one too large stays too large
	return object, nil
}

// step runs a row that is on no surface, for whoever may read files, and lets its failure name the caller's action.
func step(ctx context.Context, c *engine.Call, id string, args jsonobj.Object) (*engine.Reply, error) {
	if err := c.Allowed(catalog.Get("repository.file_get")); err != nil {
		return nil, err
	}
	reply, err := c.Do(ctx, id, args)
	if err != nil {
		return nil, renamed{text: strings.ReplaceAll(err.Error(), id, c.Action.ID), cause: err}
	}
	return reply, nil
}

type renamed struct {
	text  string
	cause error
}

func (r renamed) Error() string { return r.text }
func (r renamed) Unwrap() error { return r.cause }
