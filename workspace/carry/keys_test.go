package carry

import (
	"os"
	"path/filepath"
	"testing"
)

func TestKeysAreKnownByName(t *testing.T) {
	for name, want := range map[string]bool{
		".env": true, "api/.env.local": true, "prod.env": true, "id_rsa": true, "deploy/TLS.PEM": true, ".aws/config": true,
		".env.example": false, "id_rsa.pub": false, "env.go": false, "keys/map.go": false, ".conduit/project.toml": false, ".github/ci.yml": false,
	} {
		if got := namedLikeKey(name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestKeysAreKnownByContent(t *testing.T) {
	const header = "-----BEGIN " + "PRIVATE KEY-----"
	dir := t.TempDir()
	for text, want := range map[string]bool{
		header + "\nAAAAAAAAAAAAAAAAAAAAAAAA\n":                       true,
		`{"private_key": "` + header + `\nAAAAAAAAAAAAAAAAAAAAAAAA"}`: true,
		`const header = "` + header + `"`:                             false,
	} {
		if err := os.WriteFile(filepath.Join(dir, "notes"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := mayBeKey(dir, "notes"); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
