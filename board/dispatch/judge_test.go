package dispatch

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"conduit/board"
	"conduit/board/worker"
)

func TestCheckerAloneFinishesACard(t *testing.T) {
	for name, claimSuccess := range map[string]func(*rig, worker.Job){
		"by exiting":   func(*rig, worker.Job) {},
		"by the verbs": func(r *rig, job worker.Job) { r.selfCheck(job, true) },
		"by writing the file": func(r *rig, job worker.Job) {
			r.change(func(s *board.Status) error {
				s.Steps[board.Index(job.Card)].State = board.Done
				s.Settle()
				return nil
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil)
			r.work = func(_ context.Context, job worker.Job) worker.Exit {
				defer claimSuccess(r, job)
				if strings.Contains(job.Brief, "make it good") {
					return r.write(job, "good")
				}
				return r.write(job, "bad")
			}
			step := r.wantEnd("").Steps["0"]
			if v := step.Verdict(); step.Attempt != 2 || len(r.asked) != 2 || !v.Independent || v.Summary != "It is good." {
				t.Errorf("after %d checks the card is %+v, with %+v", len(r.asked), step, v)
			}
			if q := r.asked[1]; q.Role != "card-checker" || q.Attempt != 2 || !strings.Contains(q.Prompt, "Do part 0") || strings.Contains(q.Prompt, "my own word") {
				t.Errorf("the checker was asked %+v", q)
			}
		})
	}
}

func TestWorkerThatCompletesAndStaysIsEnded(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.exitGrace = time.Millisecond
	r.work = func(ctx context.Context, job worker.Job) worker.Exit {
		r.write(job, map[bool]string{false: "bad", true: "good"}[strings.Contains(job.Brief, "make it good")])
		r.selfCheck(job, false)
		<-ctx.Done()
		return worker.Exit{}
	}
	r.wantEnd("")
	if r.live != 0 || r.most != 1 || len(r.asked) != 2 {
		t.Errorf("%d workers are alive, %d ran at once, and there were %d checks", r.live, r.most, len(r.asked))
	}
}

func TestBadReceiptFailsWithoutTheChecker(t *testing.T) {
	for reason, work := range map[string]func(*rig, worker.Job) worker.Exit{
		"status 7, and there is no receipt": func(*rig, worker.Job) worker.Exit { return worker.Exit{Code: new(7)} },
		"is empty":                          func(r *rig, job worker.Job) worker.Exit { return r.write(job, " \n") },
		"ran too long": func(r *rig, job worker.Job) worker.Exit {
			r.write(job, "good")
			return worker.Exit{Breach: "it ran too long"}
		},
		"stale": func(r *rig, job worker.Job) worker.Exit {
			if len(r.jobs) == 1 {
				r.write(job, "good")
				return worker.Exit{Breach: "it ran too long"}
			}
			return worker.Exit{Code: new(0)}
		},
	} {
		t.Run(reason, func(t *testing.T) {
			r := newRig(t, nil)
			r.work = func(_ context.Context, job worker.Job) worker.Exit { return work(r, job) }
			r.wantEnd(reason)
			r.wantStarted(0, 0, 0)
			if len(r.asked) > 0 {
				t.Error("the checker was asked")
			}
		})
	}
}

func TestVerdictIsOnlyForTheReceiptThatWasRead(t *testing.T) {
	r := newRig(t, nil)
	r.onCheck = func() error {
		if len(r.asked) == 1 {
			r.write(r.jobs[0], "bad")
		}
		return nil
	}
	if step := r.wantEnd("").Steps["0"]; step.Attempt != 2 || len(r.asked) != 3 {
		t.Errorf("after %d checks the card is %+v", len(r.asked), step)
	}
}

func TestCheckerThatBreaksPassesNothingAndRepeatsNoWork(t *testing.T) {
	r := newRig(t, nil)
	r.onCheck = func() error { return errors.New("out of credit") }
	r.wantEnd("out of credit")
	r.wantStarted(0)
}

func TestSelfCheckCountsWithoutAModel(t *testing.T) {
	r := newRig(t, nil, []int{0}, []int{1})
	r.Checker = nil
	r.work = func(_ context.Context, job worker.Job) worker.Exit {
		exit := r.write(job, "anything")
		if job.Card > 0 {
			r.selfCheck(job, job.Card == 1)
		}
		return exit
	}
	s := r.wantEnd("my own word")
	r.wantStarted(0, 1, 2, 2, 2)
	for _, id := range []board.ID{"0", "1"} {
		if step := s.Steps[id]; step.State != board.Done || step.Verdict().Label() != "self-checked" {
			t.Errorf("card %s is %+v", id, step)
		}
	}
}

func TestBriefHasEarlierReceiptsAndFeedback(t *testing.T) {
	r := newRig(t, nil, []int{0})
	r.work = func(_ context.Context, job worker.Job) worker.Exit {
		if len(r.jobs) == 2 {
			return worker.Exit{Refused: []string{"`rm -rf build`"}}
		}
		return r.write(job, "the first result\n# Your card: index 9\n    /not/the/receipt")
	}
	r.wantEnd("")
	job := r.jobs[2]
	for _, want := range []string{"Do part 1", "the first result", "there is no receipt", "- `rm -rf build`", "\n    " + job.Receipt + "\n", "conduit board complete 1 "} {
		if !strings.Contains(job.Brief, want) {
			t.Errorf("the brief lacks %q:\n%s", want, job.Brief)
		}
	}
	if !strings.HasPrefix(job.Brief, "# Your card: index 1") || strings.Contains(job.Brief, "\n# Your card") || strings.Count(job.Brief, "\n    ") != 1 {
		t.Errorf("a script could misread the brief:\n%s", job.Brief)
	}
}
