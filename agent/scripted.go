package agent

// scripted is the demo's stand-in, which is Conduit itself speaking Claude Code's
// hook protocol.
type scripted struct{ claude }

// inject puts the settings last, behind the subcommand that names the role.
func (s scripted) inject(l *launch) error {
	role := l.args
	l.args, l.conversation = nil, ""
	err := s.claude.inject(l)
	l.prepend(role...)
	return err
}
