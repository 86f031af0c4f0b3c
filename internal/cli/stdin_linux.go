package cli

import (
	"io"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// onOneThread has a client's pipe polled together with GitLab's sockets, by one thread. A call passes
// through three goroutines, and waking another thread for each takes a fifth of its time.
func onOneThread(in io.Reader, out io.Writer) (polled io.Reader, undo func()) {
	info := statOf(in)
	// A terminal or a socket that also carries the output must stay blocking for its other users.
	if info == nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 || os.SameFile(info, statOf(out)) {
		return in, func() {}
	}
	fd, err := unix.FcntlInt(in.(*os.File).Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil || unix.SetNonblock(fd, true) != nil {
		return in, func() {}
	}
	file, threads := os.NewFile(uintptr(fd), "stdin"), runtime.GOMAXPROCS(1)
	return file, func() {
		runtime.GOMAXPROCS(threads)
		_ = unix.SetNonblock(fd, false)
		runtime.KeepAlive(file)
	}
}

func statOf(stream any) (info os.FileInfo) {
	if f, ok := stream.(*os.File); ok {
		info, _ = f.Stat()
	}
	return info
}
