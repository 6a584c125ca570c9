package rpc

import (
	"errors"
	"fmt"
)

// ErrLost means that the connection ended. A call that fails so may or may not
// have been carried out.
var ErrLost = errors.New("lost the connection to the server")

// Code classifies the errors that a caller may want to act on. Most errors have none.
type Code string

// The codes.
const (
	// Forbidden means that the caller lacks the right to the method.
	Forbidden Code = "forbidden"
	// NotFound means that the agent or project that was named does not exist.
	NotFound Code = "not_found"
	// UnknownMethod means that the server is older than the client.
	UnknownMethod Code = "unknown_method"
)

// Error is a failure that the server answered with.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an error whose code reaches the caller, also when it is wrapped.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns an error's code, or "" if it has none.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return ""
}

// IsRefusal reports whether the server answered with err, as opposed to not answering.
func IsRefusal(err error) bool {
	_, answered := errors.AsType[*Error](err)
	return answered
}
