package audio

import "syscall"

// detached leaves it to the broken pipe to end the program if Conduit is killed.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
