package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
	"unsafe"
)

const (
	maxBody = 32 << 20
	// A JSON answer that only drips must end too: within this many time-outs.
	maxTimeouts = 10
)

var (
	errTooLarge = errors.New("the answer is larger than 32 MiB; ask for less, as with a lower per_page")
	errReset    = errors.New("reset by the server")
)

// stalled is the error of an exchange that made no progress for so long.
type stalled time.Duration

func (s stalled) Error() string {
	return fmt.Sprintf(
		"timed out after %s without progress; check GITLAB_URL and the proxy variables, or raise "+
			"GITLAB_MCP_REQUEST_TIMEOUT",
		time.Duration(s),
	)
}

// watchdog cancels an attempt that makes no progress.
type watchdog struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	timeout time.Duration
}

func watch(ctx context.Context, timeout time.Duration) *watchdog {
	w := &watchdog{timeout: timeout}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(timeout, func() { w.cancel(stalled(timeout)) })
	return w
}

func (w *watchdog) restart() { w.timer.Reset(w.timeout) }
func (w *watchdog) pause()   { w.timer.Stop() }
func (w *watchdog) stop()    { w.pause(); w.cancel(nil) }

// explain replaces the error of a cancelled exchange with the reason for cancelling it.
func (w *watchdog) explain(err error) error {
	cause := context.Cause(w.ctx)
	if is[stalled](cause) || errors.Is(cause, errReset) {
		return cause
	}
	return cmp.Or(w.ctx.Err(), err)
}

// watchedUpload counts each piece that the connection takes as progress.
type watchedUpload struct {
	io.ReadCloser
	*watchdog
}

func (u *watchedUpload) Read(p []byte) (int, error) {
	u.restart()
	return u.ReadCloser.Read(p)
}

// watchedBody runs the clock only while it waits for GitLab, so a slow consumer is no time-out.
type watchedBody struct {
	io.ReadCloser
	*watchdog
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.restart()
	n, err := b.ReadCloser.Read(p)
	b.pause()
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.explain(err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.stop()
	return b.ReadCloser.Close()
}

const copyBufferSize = 256 << 10

var copyBuffers = sync.Pool{New: func() any { return new([copyBufferSize]byte) }}

// WriteTo gives io.Copy large reads, which bypass the connection's own small buffer.
func (b *watchedBody) WriteTo(w io.Writer) (int64, error) {
	buffer := copyBuffers.Get().(*[copyBufferSize]byte)
	defer copyBuffers.Put(buffer)
	return io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{b}, buffer[:])
}

// text reads the whole body.
func (b *watchedBody) text(length int64) (string, error) {
	if length > maxBody {
		return "", errTooLarge
	}
	b.pause() // waiting for memory is no time-out
	limited := &drip{from: io.LimitReader(b, maxBody+1), limit: maxTimeouts * b.timeout}
	data, err := ReadAll(b.ctx, limited, length)
	if len(data) > maxBody {
		return "", errTooLarge
	}
	return unsafe.String(unsafe.SliceData(data), len(data)), err // data is never written again
}

// A drip ends an answer whose reads together take too long.
type drip struct {
	from         io.Reader
	spent, limit time.Duration
}

func (d *drip) Read(p []byte) (int, error) {
	if d.spent > d.limit {
		return 0, stalled(d.limit)
	}
	start := time.Now()
	n, err := d.from.Read(p)
	d.spent += time.Since(start)
	return n, err
}

// ReadAll is io.ReadAll within the memory that the context's gate grants. With the length, which is -1
// if unknown, it allocates once.
func ReadAll(ctx context.Context, r io.Reader, length int64) ([]byte, error) {
	const (
		firstGuess = 16 << 10
		uncounted  = 128 << 10 // everyday answers never wait
	)
	var data []byte
	size := length + 1 // room to see the end
	if length < 0 {
		size = firstGuess
	}
	for held := int64(uncounted); ; size *= 2 {
		if size > held {
			if err := gateOf(ctx).Hold(ctx, size-held); err != nil {
				return nil, err
			}
			held = size
		}
		data = append(make([]byte, 0, size), data...)
		for len(data) < cap(data) {
			n, err := r.Read(data[len(data):cap(data)])
			data = data[:len(data)+n]
			if errors.Is(err, io.EOF) {
				return data, nil
			}
			if err != nil {
				return nil, err
			}
		}
	}
}
