//go:build !windows

package cli

import "io"

// enableEscapes has nothing to do here, where every terminal reads escape sequences.
func enableEscapes(io.Writer) bool { return true }
