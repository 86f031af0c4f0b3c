//go:build !linux

package cli

import "io"

// onOneThread changes nothing where Go cannot poll every kind of inherited pipe.
func onOneThread(in io.Reader, _ io.Writer) (polled io.Reader, undo func()) { return in, func() {} }
