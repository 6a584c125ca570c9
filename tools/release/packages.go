package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"
	"time"
)

// nfpm builds the Linux packages. It is run with `go run`, which keeps it out of go.mod.
// Later versions need a newer Go than go.mod asks for.
const nfpm = "github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0"

//go:embed nfpm.yaml.tmpl
var nfpmTemplate string

// packageFormat is a kind of Linux package, by nfpm's name for it.
type packageFormat string

const (
	deb packageFormat = "deb"
	rpm packageFormat = "rpm"
)

// fileName follows the format's naming convention.
func (f packageFormat) fileName(version, arch string) string {
	if f == rpm {
		rpmArch := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[arch]
		return fmt.Sprintf("conduit-%s-1.%s.rpm", packageVersion(version), rpmArch)
	}
	return fmt.Sprintf("conduit_%s_%s.deb", packageVersion(version), arch)
}

// layout moves an archive's files to where the format's distributions keep them. It adds
// no conductor-board link: npm may have put the original in /usr/bin, and the package
// manager would replace that without asking.
func (f packageFormat) layout(files tree) tree {
	placed := tree{}
	for name, content := range files {
		switch {
		case name == manPath:
			name += ".gz"
			content = compress(content, gzip.BestCompression)
		case f == deb && name == zshPath:
			name = "share/zsh/vendor-completions/_conduit"
		case f == deb && name == docDir+"THIRD-PARTY-LICENSES":
			name = docDir + "copyright"
		}
		placed["usr/"+name] = content
	}
	if f == deb {
		placed["usr/share/lintian/overrides/conduit"] = []byte("conduit: statically-linked-binary\n")
	}
	return placed
}

// nfpmConfig describes a package of files, which are relative to nfpm's working directory.
func (r release) nfpmConfig(format packageFormat, files tree, arch string) ([]byte, error) {
	config, err := template.New("nfpm").Parse(nfpmTemplate)
	if err != nil {
		return nil, err
	}
	modes := map[string]fs.FileMode{}
	for name := range files {
		modes[name] = modeOf(name)
	}
	var out bytes.Buffer
	err = config.Execute(&out, struct {
		Format                          packageFormat
		Version, Arch, Maintainer, Date string
		Modes                           map[string]fs.FileMode
		OwnDirs                         []string
	}{
		Format:     format,
		Version:    packageVersion(r.version),
		Arch:       arch,
		Maintainer: cmp.Or(os.Getenv("MAINTAINER"), "unspecified"),
		Date:       r.date.Format(time.RFC3339),
		Modes:      modes,
		OwnDirs:    []string{"usr/" + docDir, "usr/" + docDir + "docs"},
	})
	return out.Bytes(), err
}

// linuxPackage stages an archive's files in a scratch directory, and has nfpm pack them.
func (r release) linuxPackage(format packageFormat, files tree, arch string) ([]byte, error) {
	staged := format.layout(files)
	config, err := r.nfpmConfig(format, staged, arch)
	if err != nil {
		return nil, err
	}
	staged["nfpm.yaml"] = config
	scratch, err := os.MkdirTemp("", "conduit-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if err := staged.writeTo(scratch); err != nil {
		return nil, err
	}
	name := format.fileName(r.version, arch)
	cmd := exec.Command("go", "run", nfpm, "package", "--packager", string(format), "--target", name)
	cmd.Dir = scratch
	cmd.Env = append(os.Environ(), fmt.Sprint("SOURCE_DATE_EPOCH=", r.date.Unix()))
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("pack %s with nfpm: %w\n%s", name, err, out)
	}
	return os.ReadFile(filepath.Join(scratch, name))
}

// pastTag is how git describes the commits after a tag.
var pastTag = regexp.MustCompile(`-(\d+)-(g[0-9a-f]+)`)

// packageVersion sorts a pre-release before its release, and later commits after it.
func packageVersion(version string) string {
	return strings.ReplaceAll(pastTag.ReplaceAllString(strings.TrimPrefix(version, "v"), "+$1.$2"), "-", "~")
}
