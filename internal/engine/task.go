package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// Task is work that runs beside its caller.
type Task[T any] struct {
	done  chan struct{}
	value T
	err   error
}

// Start runs independent steps at once. It needs no bound, since their requests wait at the call's limiter.
// Wait for a task that writes before the hook returns.
func Start[T any](work func() (T, error)) *Task[T] {
	t := &Task[T]{done: make(chan struct{})}
	go func() {
		defer close(t.done)
		t.value, t.err = recovering(work)
	}()
	return t
}

// Wait returns what the work returned. It may be called more than once.
func (t *Task[T]) Wait() (T, error) {
	<-t.done
	return t.value, t.err
}

// recovering keeps a panic on a goroutine of our own from ending the process.
func recovering[T any](work func() (T, error)) (value T, err error) {
	defer func() {
		cause := recover()
		if cause != nil {
			err = fmt.Errorf("a step failed inside the server: %v", cause)
		}
	}()
	return work()
}

// Once does the work once for a whole call, however many steps, pages and targets ask with the same key.
// The key names the object too, such as "threads of group/project!7".
func Once[T any](c *Call, key string, work func() (T, error)) (T, error) {
	memo, _ := c.step.memos.LoadOrStore(key, sync.OnceValues(work))
	value, err := memo.(func() (T, error))()
	if errors.Is(err, context.Canceled) { // perhaps only a page that was read ahead; others may still need it
		c.step.memos.Delete(key)
	}
	return value, err
}

// resultsOf waits for tasks that return no error. One that panicked leaves the zero value in its place.
func resultsOf[T any](tasks []*Task[T]) []T {
	results := make([]T, len(tasks))
	for i, task := range tasks {
		results[i], _ = task.Wait()
	}
	return results
}
