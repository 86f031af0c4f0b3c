package mcpserver

import (
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	maxRunning      = 256
	maxRunningBytes = 2 * maxLine // of the requests themselves; the engine bounds GitLab's answers
	maxWaitingBytes = 4 * maxLine
	requestOverhead = 512 // bytes counted for each request beside its params
)

// requestQueue bounds the requests that run at once on stdio, by number and by size. The rest wait in order.
type requestQueue struct {
	finished chan struct{} // signals that next or isIdle may have a new answer

	mu           sync.Mutex
	open         map[jsonrpc.ID]*openRequest // waiting or running
	waiting      []*jsonrpc.Request
	waitingBytes int
	running      int // includes those whose response is being written
	runningBytes int
}

type openRequest struct {
	size      int
	running   bool
	cancelled bool
}

func newRequestQueue() *requestQueue {
	return &requestQueue{finished: make(chan struct{}, 1), open: map[jsonrpc.ID]*openRequest{}}
}

// add queues a request, or says why it cannot.
func (q *requestQueue) add(request *jsonrpc.Request) *jsonrpc.Error {
	q.mu.Lock()
	defer q.mu.Unlock()
	size := len(request.Params) + requestOverhead
	if q.open[request.ID] != nil {
		return rpcError(jsonrpc.CodeInvalidRequest, "a request with this id is still in flight")
	}
	if q.waitingBytes+size > maxWaitingBytes {
		const format = "not started: %d MiB of requests are waiting already; send it again when some have ended"
		return rpcError(jsonrpc.CodeInternalError, format, q.waitingBytes>>20)
	}
	q.open[request.ID] = &openRequest{size: size}
	q.waiting = append(q.waiting, request)
	q.waitingBytes += size
	return nil
}

// next returns the oldest waiting request if there is room to run it, or nil.
func (q *requestQueue) next() *jsonrpc.Request {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 || q.running == maxRunning {
		return nil
	}
	request := q.waiting[0]
	open := q.open[request.ID]
	if q.runningBytes+open.size > maxRunningBytes {
		return nil
	}
	q.waiting[0] = nil
	q.waiting = q.waiting[1:]
	q.waitingBytes -= open.size
	q.running++
	q.runningBytes += open.size
	open.running = true
	return request
}

// cancel drops a waiting request, and marks a running one so that it gets no response.
func (q *requestQueue) cancel(id jsonrpc.ID) {
	q.mu.Lock()
	defer q.mu.Unlock()
	open := q.open[id]
	switch {
	case open == nil:
	case open.running:
		open.cancelled = true
	default:
		delete(q.open, id)
		q.waiting = slices.DeleteFunc(q.waiting, func(request *jsonrpc.Request) bool { return request.ID == id })
		q.waitingBytes -= open.size
	}
}

// finish frees a running request's id. Calling done, once the response is written, frees its place.
func (q *requestQueue) finish(id jsonrpc.ID) (cancelled bool, done func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	open := q.open[id]
	if open == nil || !open.running {
		return false, func() {}
	}
	delete(q.open, id)
	return open.cancelled, func() { q.release(open) }
}

func (q *requestQueue) release(open *openRequest) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.running--
	q.runningBytes -= open.size
	select {
	case q.finished <- struct{}{}:
	default:
	}
}

func (q *requestQueue) isIdle() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.running == 0 && len(q.waiting) == 0
}
