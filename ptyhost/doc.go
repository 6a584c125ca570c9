// Package ptyhost owns processes: the holder, the PTYs it keeps, and the trees
// of processes under them.
//
// The holder is the parent of the server and of every pane. It keeps the lock,
// the listening socket, each PTY master and journal, and exit codes until they
// are collected, and it starts the server again whenever that ends. It is not on
// the data path, and a running holder serves servers of later releases, so its
// protocol only ever gains fields.
//
// On Linux the holder and each pane's first process are subreapers: an orphan
// stays in its own pane's tree, and whatever outlives that pane is killed. macOS
// has no such thing, and there a detached child escapes.
package ptyhost

// The hidden commands by which the binary takes each role.
const (
	HolderCommand = "holder"
	ServerCommand = "serve"
)
