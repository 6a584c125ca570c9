package config

// AgentHook describes a program whose hooks are Claude Code's under other names.
// docs/kinds.md explains each setting, and agent/adapter checks them.
type AgentHook struct {
	// SettingsVariable or SettingsFlag gives the program the path of a settings file.
	SettingsVariable string `toml:"settings_variable"`
	SettingsFlag     string `toml:"settings_flag"`
	// SettingsFiles are where it would have looked otherwise. The first that exists is kept.
	SettingsFiles []string `toml:"settings_files"`
	// Settings is a JSON object that overrides those.
	Settings string `toml:"settings"`
	// TimeoutUnit is that of a hook's timeout, "s" or "ms".
	TimeoutUnit string `toml:"timeout_unit"`
	// Refusal is JSON with {reason} in place of a value. Without it, the reason is printed bare.
	Refusal string `toml:"refusal"`
	// RefusalStatus is the exit status that goes with a refusal. Nil is 2.
	RefusalStatus *uint8 `toml:"refusal_status"`
	// LoadedAtStart means that any event proves that tool calls are reported too.
	LoadedAtStart bool `toml:"loaded_at_start"`
	// DialogFirst means that its own dialog comes before the hook for a tool call.
	DialogFirst bool `toml:"dialog_first"`
	// MessagesWait means that it does not report a prompt that is sent during a turn.
	MessagesWait bool `toml:"messages_wait"`

	Events HookEvents `toml:"events"`
	Fields HookFields `toml:"fields"`
	Tools  HookTools  `toml:"tools"`
	Screen HookScreen `toml:"screen"`
	Flags  HookFlags  `toml:"flags"`
	Tokens HookTokens `toml:"tokens"`
	// Modes has the arguments for each permission mode.
	Modes map[string][]string `toml:"modes"`
}

// HookEvents are a program's names for events. One with no name gets no hook.
type HookEvents struct {
	Start        string `toml:"start"`
	Prompt       string `toml:"prompt"`
	Tool         string `toml:"tool"`
	Dialog       string `toml:"dialog"`
	Result       string `toml:"result"`
	FailedResult string `toml:"failed_result"`
	Reply        string `toml:"reply"`
	FailedReply  string `toml:"failed_reply"`
}

// HookFields are paths into a payload, such as "tool.name". One left out is Claude Code's.
type HookFields struct {
	Event      string `toml:"event"`
	Session    string `toml:"session"`
	Transcript string `toml:"transcript"`
	Dir        string `toml:"dir"`
	Prompt     string `toml:"prompt"`
	Reply      string `toml:"reply"`
	Tool       string `toml:"tool"`
	Input      string `toml:"input"`
	Call       string `toml:"call"`
	Result     string `toml:"result"`
	Error      string `toml:"error"`
	Failure    string `toml:"failure"`
}

// HookTools says what a program's tools do.
type HookTools struct {
	Shell map[string]ShellArguments `toml:"shell"`
	// Write maps a tool to the argument that names its file.
	Write map[string]string `toml:"write"`
	// Read lists the tools that change no file.
	Read []string `toml:"read"`
	// TeamPrefix starts its names for the team's tools. Without it, it is given no MCP server.
	TeamPrefix string `toml:"team_prefix"`
}

// ShellArguments names the arguments of a tool that runs a command.
type ShellArguments struct {
	Command string `toml:"command"`
	Dir     string `toml:"dir"`
}

// HookScreen is how a program looks and is interrupted.
type HookScreen struct {
	// Placeholder shows exactly while its input box is empty.
	Placeholder string   `toml:"placeholder"`
	Interrupt   []string `toml:"interrupt"`
	// Completes means that Enter completes a last word such as /name or @file, and sends nothing as typed.
	Completes bool `toml:"completes"`
	// Working and Asking start its window title in those states.
	Working string `toml:"working"`
	Asking  string `toml:"asking"`
}

// HookFlags is a program's command line. A flag that is not listed takes one value.
type HookFlags struct {
	// Resume opens an earlier conversation. The first is given the conversation's ID.
	Resume   []string `toml:"resume"`
	Prompt   []string `toml:"prompt"`
	OneShot  []string `toml:"one_shot"`
	Switches []string `toml:"switches"`
	Lists    []string `toml:"lists"`
	// Permissions clash with a permission mode.
	Permissions []string `toml:"permissions"`
	// Chores are subcommands that start no session.
	Chores []string `toml:"chores"`
	// BarePrompt means that an argument with no flag is a prompt.
	BarePrompt bool `toml:"bare_prompt"`
}

// HookTokens are paths into a line of the transcript. Lines with one ID count once.
type HookTokens struct {
	ID     string `toml:"id"`
	Input  string `toml:"input"`
	Output string `toml:"output"`
}
