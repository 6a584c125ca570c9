package config

// Policy is the gate's settings in config.toml or a project's policy.toml. Package
// policy validates it, so that an invalid rule does not stop the other settings from
// loading.
type Policy struct {
	Rules   []PolicyRule   `toml:"rule"`
	Prompts []PolicyPrompt `toml:"prompt"`
	// Screen is "always" to gate on what even a hook-guarded agent prints.
	Screen string `toml:"screen"`
	// Hold is "always" to hold even a match that destroys only the agent's own work.
	Hold string `toml:"hold"`
	// Guidance is free text for the Supervisor.
	Guidance string `toml:"guidance"`
}

// PolicyRule holds, denies or passes what matches its Command, or else its Pattern.
type PolicyRule struct {
	ID      string `toml:"id"`
	Command string `toml:"command"`
	Pattern string `toml:"pattern"`
	Action  string `toml:"action"`
	Reason  string `toml:"reason"`
}

// PolicyPrompt is a question that a program asks, and the keys that answer it.
type PolicyPrompt struct {
	ID      string   `toml:"id"`
	Pattern string   `toml:"pattern"`
	Yes     []string `toml:"yes"`
	No      []string `toml:"no"`
}
