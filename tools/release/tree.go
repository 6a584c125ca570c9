package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// tree is files by their relative paths.
type tree map[string][]byte

func (t tree) names() []string { return slices.Sorted(maps.Keys(t)) }

func modeOf(name string) fs.FileMode {
	if strings.HasSuffix(name, binaryPath) || path.Ext(name) == ".sh" {
		return 0o755
	}
	return 0o644
}

func (t tree) writeTo(dir string) error {
	for name, data := range t {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, data, modeOf(name)); err != nil {
			return err
		}
	}
	return nil
}

// tarball is the tree under top as a .tar.gz, with nothing in it of who made it or when.
func (t tree) tarball(top string, date time.Time) ([]byte, error) {
	var plain bytes.Buffer
	archive := tar.NewWriter(&plain)
	var err error
	add := func(kind byte, name string, mode fs.FileMode, data []byte) {
		header := &tar.Header{
			Typeflag: kind, Name: name, Mode: int64(mode), Size: int64(len(data)),
			ModTime: date, Uname: "root", Gname: "root", Format: tar.FormatGNU,
		}
		headerErr := archive.WriteHeader(header)
		_, dataErr := archive.Write(data)
		err = errors.Join(err, headerErr, dataErr)
	}
	made := map[string]bool{}
	for _, name := range t.names() {
		// Each directory comes before what it holds, so that its mode is set too.
		full := top + name
		for i := range full {
			if dir := full[:i+1]; full[i] == '/' && !made[dir] {
				made[dir] = true
				add(tar.TypeDir, dir, 0o755, nil)
			}
		}
		add(tar.TypeReg, full, modeOf(name), t[name])
	}
	err = errors.Join(err, archive.Close())
	return compress(plain.Bytes(), gzip.DefaultCompression), err
}

// compress cannot fail, since it writes to memory at one of gzip's own levels.
func compress(data []byte, level int) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, level)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}
