package harness

import "fmt"

// BytesRead is how much the process has read so far, from files and sockets alike.
func (p Process) BytesRead() (n int) {
	_, _ = fmt.Sscanf(p.read("io"), "rchar: %d", &n) // a process that has gone has read nothing
	return n
}

// PeakResident is the most memory that the process has held at once, in bytes.
func (p Process) PeakResident() int { return p.count("status", "VmHWM") << 10 }
