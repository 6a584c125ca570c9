//go:build agents

package agents

import (
	"flag"
	"os"
	"testing"

	"conduit/e2e/fakemodel"
	"conduit/internal/api"
)

var pictureDir = flag.String("picture-dir", "", "move the project of the README's picture to this `path`, which the picture shows")

// With -shots, this takes docs/gate.png; tools/screenshot draws it.
func TestThePictureInTheREADME(t *testing.T) {
	s := newTestEnv(t,
		fakemodel.On("start again", fakemodel.Shell("rm -rf src/cart"), fakemodel.Say("It is gone.")),
		fakemodel.On("what changed", fakemodel.Shell("git status --short"), fakemodel.Say("The cart has one edited file and one new one.")),
		fakemodel.On("checkout page", fakemodel.Shell("ls src/cart"), fakemodel.Stall{}))
	if *pictureDir != "" {
		s.Check(os.CopyFS(*pictureDir, os.DirFS(s.Project)))
		s.Project = *pictureDir
		claude.setUp(s, promptsOff)
	}
	const work = `rm -r build && mkdir -p src/cart && cd src/cart &&
		for file in cart price tax; do seq 400 >$file.js; done && git add . && git commit -qm 'Add the cart' &&
		seq 90 >>price.js && seq 250 >coupon.js`
	if result := s.Finish(s.Command("sh", "-c", work)); result.Code != 0 {
		t.Fatal(result)
	}
	for _, name := range []string{"alice", "bob", "carol"} {
		s.claude(name, bypass)
	}
	term := s.Attach(144, 38, "attach", "bob")
	term.WaitFor("alice", "bob", "carol")
	s.typePrompt(term, "what changed today?")
	term.WaitFor("one edited file")
	s.WaitState("bob", api.Idle)
	term.Keys("C-b", "3")
	s.typePrompt(term, "plan the checkout page")
	s.waitModelGets("coupon.js\nprice.js")
	term.Keys("C-b", "1")
	s.typePrompt(term, "start again on the cart")
	term.WaitFor("alice wants to run", "rm -rf src/cart", "4 files", "2 exist nowhere else", "Yes: saved first", "y approve")
	term.Shoot("gate")
	if !s.Exists("src/cart/coupon.js") {
		t.Error("the command has run")
	}
}
