//go:build unix

package cli

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// onHangUp calls hungUp once nobody can read the pipe or socket any more, as when the client was killed.
// A write would find that out too, but a long call may write nothing for minutes.
func onHangUp(out *os.File, hungUp func()) {
	raw, err := out.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		watched := []unix.PollFd{{Fd: int32(fd)}} // with no events, only a hang-up ends the wait
		var err error = unix.EINTR
		for errors.Is(err, unix.EINTR) {
			_, err = unix.Poll(watched, -1)
		}
		if watched[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
			hungUp()
		}
	})
}
