package audio

import "syscall"

// detached also has the kernel end the program if Conduit is killed.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}
