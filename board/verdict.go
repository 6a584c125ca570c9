package board

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// Verdict is one judgement of a card's receipt. A caller fills in Passed, Evidence
// and any of the three summaries; recording it fills in the rest.
type Verdict struct {
	Criterion string `json:"criterion,omitzero"`
	Name      string `json:"name,omitzero"`
	Checker   string `json:"checker,omitzero"`
	Passed    bool   `json:"passed"`
	// Evidence is also the feedback for the next attempt.
	Evidence      string   `json:"evidence,omitzero"`
	Summary       string   `json:"summary,omitzero"`
	Made          string   `json:"made_summary,omitzero"`
	Checked       string   `json:"checked_summary,omitzero"`
	CheckedAt     Time     `json:"checked_at,omitzero"`
	CheckID       string   `json:"check_id,omitzero"`
	OutputSources Raw      `json:"output_sources,omitzero"`
	ArtifactPaths []string `json:"artifact_paths,omitzero"`
	ArtifactPath  string   `json:"artifact_path,omitzero"`
	ReceiptPath   string   `json:"receipt_path,omitzero"`

	// ReceiptHash is the [Receipt.Hash] that was judged.
	ReceiptHash string `json:"receipt_sha256,omitzero"`
	// Independent is set if the judge was not the worker.
	Independent bool `json:"independent,omitzero"`

	Unknown Raw `json:",embed"`
}

// Label says who judged.
func (v *Verdict) Label() string {
	if v.Independent {
		return "checked"
	}
	return "self-checked"
}

// Verdict returns the latest verdict, or nil.
func (s *Step) Verdict() *Verdict {
	if len(s.Verdicts) == 0 {
		return nil
	}
	return &s.Verdicts[len(s.Verdicts)-1]
}

// Outcome is what came of completing a card.
type Outcome int

// The outcomes. After Retry the card is still running, on its next attempt.
const (
	Passed Outcome = iota + 1
	Retry
	Exhausted
	HandedOver
	AlreadyDone
)

// ErrReceiptChanged marks a verdict on a receipt that has since been rewritten.
var ErrReceiptChanged = errors.New("the receipt changed after it was checked; check it again")

// checkerOwns reports whether only Judge may finish the card. A dispatcher does
// not look inside loops.
func (s *Status) checkerOwns(e Entry) bool {
	if e.loop != nil || s.root.isProgress() {
		return false
	}
	if e.Worker != "" {
		// The worker of a killed dispatcher hands its card over to the next one.
		d, err := ReadJSON[Dispatcher](s.root.Path(claimFile))
		return err == nil && d.Checker
	}
	d := s.root.Dispatcher()
	return d != nil && d.Checker
}

// BeginCheck moves a card to Checking.
func (s *Status) BeginCheck(id ID) error {
	e, err := s.findOpen(id)
	if err == nil {
		s.beginCheck(e)
	}
	return err
}

func (s *Status) beginCheck(e Entry) {
	if e.Gate != GateChecking {
		e.Gate = GateChecking
		s.log(e, LogChecking+e.title())
	}
	if receipt, err := s.receipt(e); err == nil {
		e.addArtifacts(receipt.Files)
	}
}

// HandOver asks for the independent check, which [Status.Judge] answers.
func (s *Status) HandOver(id ID) error {
	e, err := s.findOpen(id)
	if err == nil {
		s.handOver(e)
	}
	return err
}

func (s *Status) handOver(e Entry) {
	s.beginCheck(e)
	e.State = Running
	e.HandedOverAt = cmp.Or(e.HandedOverAt, now())
}

// Record stores a worker's own verdict, bound to its receipt if it has one yet,
// and reports whether it counts. Under a dispatcher with a checker it does not:
// the card only moves to Checking.
func (s *Status) Record(id ID, v Verdict) (counts bool, err error) {
	e, err := s.Find(id)
	if err != nil {
		return false, err
	}
	if e.State.Finished() {
		return false, s.finishedError(e)
	}
	receipt, _ := s.receipt(e) // Complete refuses a pass while there is none
	v.ReceiptHash = receipt.Hash
	v.Independent = false
	v.fill(e.Card)
	if s.checkerOwns(e) {
		e.OwnVerdict = &v
		s.beginCheck(e)
		return false, nil
	}
	e.setVerdict(v)
	return true, nil
}

func (s *Step) setVerdict(v Verdict) {
	s.Verdicts = []Verdict{v}
	s.Gate = GateFailed
	if v.Passed {
		s.Gate = GatePassed
	}
}

// Complete acts on the recorded verdict, or under a dispatcher with a checker
// hands the card over. With an error, nothing has changed.
func (s *Status) Complete(id ID) (Outcome, error) {
	e, err := s.findOpen(id)
	switch {
	case e.Step != nil && e.State == Done:
		return AlreadyDone, nil
	case err != nil:
		return 0, err
	case s.checkerOwns(e):
		s.handOver(e)
		return HandedOver, nil
	case e.Loop != nil && e.Loop.unfinished() > 0:
		return 0, fmt.Errorf("%s has %d unfinished iterations", e, e.Loop.unfinished())
	case e.Verdict() == nil:
		return 0, fmt.Errorf("%s has no verdict; run `check %s`, then `gate-result %[2]s --passed` or `--failed`", e, e.ID)
	case !e.Verdict().Passed && e.Verdict().CheckID != "" && e.Verdict().CheckID == e.LastConsumedCheckID:
		return 0, fmt.Errorf("%s has no new verdict since it failed; mend the work and check it again", e)
	}
	return s.applyVerdict(e, *e.Verdict())
}

// Judge records the independent checker's verdict and acts on it. v.ReceiptHash
// must be that of the receipt that the checker read, or empty if [Status.Receipt]
// gave none. If the receipt is now another, the error is [ErrReceiptChanged].
func (s *Status) Judge(id ID, v Verdict) (Outcome, error) {
	e, err := s.findOpen(id)
	if err != nil {
		return 0, err
	}
	if receipt, _ := s.receipt(e); receipt.Hash != v.ReceiptHash {
		return 0, fmt.Errorf("%s: %w", e, ErrReceiptChanged)
	}
	v.Independent = true
	v.fill(e.Card)
	return s.applyVerdict(e, v)
}

func (s *Status) applyVerdict(e Entry, v Verdict) (Outcome, error) {
	if !v.Passed {
		return s.failAttempt(e, v), nil
	}
	receipt, err := s.receipt(e)
	if err != nil {
		return 0, fmt.Errorf("%s cannot pass: %w", e, err)
	}
	if v.ReceiptHash != "" && v.ReceiptHash != receipt.Hash {
		return 0, fmt.Errorf("%s: %w", e, ErrReceiptChanged)
	}
	e.addArtifacts(receipt.Files)
	e.Artifact = receipt.Name
	e.Receipt = receipt.Name
	v.ReceiptHash = receipt.Hash
	v.ArtifactPaths = e.Artifacts
	v.ArtifactPath = receipt.Name
	v.ReceiptPath = receipt.Name
	e.setVerdict(v)
	s.log(e, LogPassed+e.title())
	s.passed = append(s.passed, e.ID)
	s.finish(e, Done, "")
	return Passed, nil
}

func (s *Status) failAttempt(e Entry, v Verdict) Outcome {
	e.setVerdict(v)
	attempt := max(e.Attempt, 1)
	limit := s.Plan.Attempts()
	e.LastFeedback = cmp.Or(v.Evidence, "The check failed, and gave no reason.")
	e.LastFailedAttempt = attempt
	e.LastFailedAt = now()
	e.LastConsumedCheckID = v.CheckID
	e.HandedOverAt = ""
	e.OwnVerdict = nil
	s.log(e, LogFailedAttempt+fmt.Sprintf("%d/%d: %s", attempt, limit, headline(e.LastFeedback)))
	if attempt >= limit {
		s.finish(e, Failed, e.LastFeedback)
		return Exhausted
	}
	e.State = Running
	e.Attempt = attempt + 1
	return Retry
}

// AttemptsLeft counts the checks that a card may still fail, the present one included.
func (s *Status) AttemptsLeft(e Entry) int {
	if s.exhausted(e) {
		return 0
	}
	return max(s.Plan.Attempts()-max(e.Attempt, 1)+1, 1)
}

var segmentLabel = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(SUMMARY|MADE|CHECKED):`) })

// fill moves the labelled segments out of the evidence, and stamps the verdict.
func (v *Verdict) fill(card Card) {
	fields := map[string]*string{"SUMMARY:": &v.Summary, "MADE:": &v.Made, "CHECKED:": &v.Checked}
	labels := segmentLabel()
	segments := labels.Split(v.Evidence, -1)
	for i, label := range labels.FindAllString(v.Evidence, -1) {
		*fields[label] = cmp.Or(*fields[label], strings.TrimSpace(segments[i+1]))
	}
	v.Evidence = strings.TrimSpace(segments[0])
	v.Summary = cmp.Or(v.Summary, card.Summary)
	v.Criterion = card.Instruction
	v.Name = card.Label()
	v.Checker = "instruction"
	v.CheckedAt = now()
	v.CheckID = string(v.CheckedAt) + "-" + randomWord()
}
