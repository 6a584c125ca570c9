package config

import "time"

// Board is the [board] section.
type Board struct {
	// WorkerTimeout is how long a card's worker may work. Zero means no limit.
	WorkerTimeout Duration `toml:"worker_timeout"`
}

func defaultBoard() Board { return Board{WorkerTimeout: Duration{20 * time.Minute}} }
