package config

import (
	"fmt"
	"slices"
	"time"
)

// Notify is the [notify] section. A project's files have no such thing.
type Notify struct {
	// Bell, Title and Desktop are read by a terminal when it attaches.
	Bell    bool    `toml:"bell"`
	Title   bool    `toml:"title"`
	Desktop Desktop `toml:"desktop"`

	// Command is a shell line, which the server runs with the event on its stdin once
	// something has waited for After with no key.
	Command string      `toml:"command"`
	After   Duration    `toml:"after"`
	Format  EventFormat `toml:"format"`
	Timeout Duration    `toml:"timeout"`
}

func defaultNotify() Notify {
	return Notify{
		Bell: true, Title: true, Desktop: DesktopAuto,
		After: Duration{time.Minute}, Format: EventText, Timeout: Duration{30 * time.Second},
	}
}

// Desktop picks the escape sequence that asks a terminal for a desktop notice.
type Desktop struct{ Name string }

// The sequences. DesktopAuto goes by the terminal's name.
var (
	DesktopAuto   = Desktop{"auto"}
	DesktopOff    = Desktop{"off"}
	DesktopOSC9   = Desktop{"osc9"}
	DesktopOSC99  = Desktop{"osc99"}
	DesktopOSC777 = Desktop{"osc777"}
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Desktop) UnmarshalText(text []byte) error {
	*d = Desktop{string(text)}
	if !slices.Contains([]Desktop{DesktopAuto, DesktopOff, DesktopOSC9, DesktopOSC99, DesktopOSC777}, *d) {
		return fmt.Errorf(`desktop is "auto", "osc9", "osc99", "osc777" or "off", not %q`, text)
	}
	return nil
}

// EventFormat is how the notify command is given its event.
type EventFormat struct{ Name string }

// The formats: a line for a person, or an object for a script.
var (
	EventText = EventFormat{"text"}
	EventJSON = EventFormat{"json"}
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *EventFormat) UnmarshalText(text []byte) error {
	*f = EventFormat{string(text)}
	if *f != EventText && *f != EventJSON {
		return fmt.Errorf(`the format is "text" or "json", not %q`, text)
	}
	return nil
}
