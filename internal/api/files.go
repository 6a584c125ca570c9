package api

import (
	"conduit/internal/rpc"
)

// ListFiles returns a directory on the server's machine, folders first.
const ListFiles rpc.Method[string, Folder] = "files.list"

// Folder is a directory's content.
type Folder struct {
	// Dir is absolute.
	Dir     string  `json:"dir"`
	Entries []Entry `json:"entries"`
	// More counts the entries that were left out of a very large one.
	More int `json:"more,omitempty"`
}

// Entry is a file or a directory.
type Entry struct {
	Name  string `json:"name"`
	IsDir bool   `json:"is_dir,omitempty"`
}
