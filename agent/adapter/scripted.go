package adapter

var scriptedKind = Kind{Name: Scripted, Title: "Scripted stand-in", Adapter: scripted{}, OwnsTurn: true, Unlisted: true}

// scripted is the demo's stand-in, which is Conduit itself speaking Claude Code's
// hook protocol.
type scripted struct{ claude }

// Inject puts the settings last, behind the subcommand that names the role.
func (s scripted) Inject(l *Launch) error {
	role := l.Args
	l.Args = nil
	l.Conversation = ""
	err := s.claude.Inject(l)
	l.Prepend(role...)
	return err
}
