package server

import "conduit/internal/rpc"

// A right refuses the principals that do not have it. Each route also takes a role, which
// roles.go gives. rights_test.go has the table of every route against every kind of
// principal.
type right func(principal) error

func forbidden(why string) error { return &rpc.Error{Code: rpc.Forbidden, Message: why} }

func toRead(principal) error { return nil }

// toSpeak is to send messages and write notes, which agents may.
func toSpeak(p principal) error {
	if p.readOnly {
		return forbidden("this client is read-only")
	}
	return nil
}

// toManage is to start, stop and type into panes, which a person's shell pane may.
func toManage(p principal) error {
	if p.underAgent() {
		return forbidden("an agent may not start, stop, change or type into panes; ask the person to do it")
	}
	return toSpeak(p)
}

func toAttach(p principal) error {
	if p.inside() {
		return forbidden("this is already inside Conduit, and nothing started in a pane may attach; use another terminal")
	}
	return nil
}

func toDecide(p principal) error {
	if p.inside() {
		return forbidden("only a person decides, and this runs inside a Conduit pane; use the gate's dialog, or a terminal outside Conduit")
	}
	return toSpeak(p)
}

// toTalkAloud is toDecide, since gates can be decided aloud.
func toTalkAloud(p principal) error {
	if p.inside() {
		return forbidden("voice can decide gates, so it does not start inside a Conduit pane; use a terminal outside Conduit")
	}
	return toDecide(p)
}

func toReadDrafts(p principal) error {
	if p.underAgent() {
		return forbidden("an agent may not read comments that have not been sent")
	}
	return nil
}

func toHearKeeper(p principal) error {
	if p.underAgent() {
		return forbidden("the Keeper sees every project and speaks for the person, so an agent may not talk to her or propose through her; use `conduit send` or `conduit chat`")
	}
	return nil
}

func toTalkToKeeper(p principal) error {
	if err := toHearKeeper(p); err != nil {
		return err
	}
	return toSpeak(p)
}
