package launcher

import (
	"os"
	"syscall"
)

// BecomeSubreaper makes this process the parent of every orphan under it. That
// lasts through exec.
func BecomeSubreaper() error {
	const setChildSubreaper = 36 // from linux/prctl.h
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0); errno != 0 {
		return os.NewSyscallError("become a subreaper", errno)
	}
	return nil
}
