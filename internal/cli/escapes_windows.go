package cli

import (
	"io"
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes asks the console to read escape sequences rather than print them, and reports whether it will.
func enableEscapes(console io.Writer) bool {
	handle := windows.Handle(console.(*os.File).Fd())
	var mode uint32
	if windows.GetConsoleMode(handle, &mode) != nil {
		return false
	}
	return windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
