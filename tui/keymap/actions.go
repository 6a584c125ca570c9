package keymap

// OnBoard is the mode of the board, where keys go to no agent.
const OnBoard Mode = "board"

// The actions that hints and buttons refer to.
const (
	NewAction      Action = "new-agent"
	ShellAction    Action = "shell-beside"
	PopupAction    Action = "shell-popup"
	StopAction     Action = "stop"
	RestartAction  Action = "restart"
	ResumeAction   Action = "resume-all"
	ForgetAction   Action = "forget"
	DeliverAction  Action = "deliver"
	AttendAction   Action = "attend"
	LayoutAction   Action = "layout"
	ProjectsAction Action = "projects"
	DetachAction   Action = "detach"
	HelpAction     Action = "help"
	ActivityAction Action = "activity"
	PaletteAction  Action = "palette"
	UsageAction    Action = "usage"
	KeeperAction   Action = "keeper"
	NeedsAction    Action = "needs"
	VoiceAction    Action = "voice"
	SettingsAction Action = "settings"
	CheckAction    Action = "check"
	FlagAction     Action = "flag"
	TimelineAction Action = "timeline"
	CompareAction  Action = "compare"
	TrustAction    Action = "trust"
)
