package main

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed install.sh
var installer []byte

var versionShape = regexp.MustCompile(`^v?[0-9][0-9A-Za-z.+-]*$`)

// writeDist fills dir with an archive for each target, a .deb and an .rpm for each Linux
// target, and their checksums.
func writeDist(dir string, targets []string) error {
	r, err := newRelease()
	if err != nil {
		return err
	}
	if !versionShape.MatchString(r.version) {
		return fmt.Errorf("a release cannot have the version %q; build in a clone, or name one: make dist VERSION=v1.2.3", r.version)
	}
	dist := tree{}
	for _, name := range targets {
		system, arch, _ := strings.Cut(name, "/")
		if !slices.Contains([]string{"linux", "darwin"}, system) || !slices.Contains([]string{"amd64", "arm64"}, arch) {
			return fmt.Errorf("there is no target %q; the targets are linux and darwin, with /amd64 or /arm64", name)
		}
		fmt.Println("building for", name)
		if err := r.pack(dist, target{system, arch}); err != nil {
			return err
		}
	}
	var sums bytes.Buffer
	for _, name := range dist.names() {
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(dist[name]), name)
	}
	dist["SHA256SUMS"] = sums.Bytes()
	if err := dist.writeTo(dir); err != nil {
		return err
	}
	for _, name := range dist.names() {
		fmt.Println(filepath.Join(dir, name))
	}
	noteWhatIsMissing()
	return nil
}

// pack adds t's archive and packages to dist.
func (r release) pack(dist tree, t target) error {
	files, err := r.share(t)
	if err != nil {
		return err
	}
	files[binaryPath], err = r.binary(t)
	if err != nil {
		return err
	}
	if t.os == "linux" {
		for _, format := range []packageFormat{deb, rpm} {
			dist[format.fileName(r.version, t.arch)], err = r.linuxPackage(format, files, t.arch)
			if err != nil {
				return err
			}
		}
	}
	files["install.sh"] = installer
	name := fmt.Sprintf("conduit-%s-%s-%s", r.version, t.os, t.arch)
	dist[name+".tar.gz"], err = files.tarball(name+"/", r.date)
	return err
}

func noteWhatIsMissing() {
	if own, _ := filepath.Glob("LICENSE*"); len(own) == 0 {
		fmt.Println("Note: there is no LICENSE file, so these carry no licence for Conduit itself.")
	}
	if os.Getenv("MAINTAINER") == "" {
		fmt.Println("Note: a package names no maintainer until you give MAINTAINER='Name <address>'.")
	}
}
