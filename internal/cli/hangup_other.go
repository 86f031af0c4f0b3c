//go:build !unix

package cli

import "os"

// onHangUp does nothing here, where only a write finds out that the client has gone.
func onHangUp(*os.File, func()) {}
