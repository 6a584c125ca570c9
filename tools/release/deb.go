package main

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const control = `Package: conduit
Version: %s
Architecture: %s
Maintainer: %s
Installed-Size: %d
Recommends: git
Suggests: openssh-client, sox
Section: devel
Priority: optional
Description: terminal multiplexer for coding agents
 Conduit runs coding agents side by side in one terminal. It holds an agent
 before it does something expensive to undo, and interrupts you only for a
 decision.
 .
 Agents run on through an upgrade; "conduit server restart" moves them to it.
`

// deb packs files as deb(5) describes. It has no conductor-board link, because npm
// may have put the original in /usr/bin, and dpkg would replace that unasked.
func (r release) deb(files tree, arch, maintainer string) ([]byte, error) {
	data := tree{"usr/share/lintian/overrides/conduit": []byte("conduit: statically-linked-binary\n")}
	for name, content := range files {
		switch name {
		case manPath:
			name, content = name+".gz", compress(content, gzip.BestCompression)
		case zshPath:
			name = "share/zsh/vendor-completions/_conduit"
		case docDir + "THIRD-PARTY-LICENSES":
			name = docDir + "copyright"
		}
		data["usr/"+name] = content
	}
	var sums bytes.Buffer
	kilobytes := 0
	for _, name := range data.names() {
		fmt.Fprintf(&sums, "%x  %s\n", md5.Sum(data[name]), name)
		kilobytes += len(data[name])/1024 + 1
	}
	about := tree{
		"control": fmt.Appendf(nil, control, debianVersion(r.version), arch, maintainer, kilobytes),
		"md5sums": sums.Bytes(),
	}
	aboutTar, aboutErr := about.tarball("./", r.date)
	dataTar, dataErr := data.tarball("./", r.date)

	ar := bytes.NewBufferString("!<arch>\n")
	member := func(name string, content []byte) {
		fmt.Fprintf(ar, "%-16s%-12d%-6d%-6d%-8s%-10d`\n%s", name, r.date.Unix(), 0, 0, "100644", len(content), content)
		ar.WriteString(strings.Repeat("\n", len(content)%2))
	}
	member("debian-binary", []byte("2.0\n"))
	member("control.tar.gz", aboutTar)
	member("data.tar.gz", dataTar)
	return ar.Bytes(), errors.Join(aboutErr, dataErr)
}

// pastTag is how git describes the commits after a tag.
var pastTag = regexp.MustCompile(`-(\d+)-(g[0-9a-f]+)`)

// debianVersion sorts a pre-release before its release, and later commits after it.
func debianVersion(version string) string {
	return strings.ReplaceAll(pastTag.ReplaceAllString(strings.TrimPrefix(version, "v"), "+$1.$2"), "-", "~")
}
