// Release makes what is installed beside the binary, and the archives and packages
// that hold both. The Makefile runs it from the top of the module.
//
// Its output depends only on the source, the version, the Go toolchain and the pinned
// version of nfpm.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	switch {
	case len(args) == 2 && args[0] == "share":
		return writeShare(args[1])
	case len(args) > 2 && args[0] == "dist":
		return writeDist(args[1], args[2:])
	}
	return errors.New("give `share DIR`, or `dist DIR OS/ARCH…`")
}

// writeShare puts under dir what `make install` needs besides the binary.
func writeShare(dir string) error {
	r, err := newRelease()
	if err != nil {
		return err
	}
	files, err := r.share(target{runtime.GOOS, runtime.GOARCH})
	if err != nil {
		return err
	}
	return files.writeTo(dir)
}
