package client

import (
	"context"
	"errors"
	"net"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

// failingReconnector connects once. The channel gets the time of each failed try after
// that.
func failingReconnector() (*Reconnector, <-chan time.Time) {
	tries := make(chan time.Time, 100)
	connected := false
	return NewReconnector("box", func(ctx context.Context) (*rpc.Client, error) {
		if connected {
			tries <- time.Now()
			return nil, errors.New("no route to host")
		}
		connected = true
		mux := rpc.NewMux[rpc.None]()
		rpc.Handle(mux, api.Attach, func(rpc.None, context.Context, api.Attachment) (api.Attached, error) {
			return api.Attached{}, nil
		})
		near, far := net.Pipe()
		go func() {
			_ = mux.Serve(context.WithoutCancel(ctx), rpc.NewConn(far), func(context.Context, rpc.Hello) (rpc.None, rpc.Welcome, error) {
				return rpc.None{}, rpc.Welcome{}, nil
			})
		}()
		return rpc.Connect(ctx, near, rpc.Hello{})
	}), tries
}

func TestReconnectorBackoffIgnoresRetryNow(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		lose func(*testing.T, *Reconnector)
		gaps []time.Duration
	}{
		"home": {
			func(t *testing.T, l *Reconnector) {
				conn, err := l.Attach(t.Context(), api.Attachment{})
				if err != nil {
					t.Fatal(err)
				}
				conn.Close()
				go l.KeepConnected(t.Context(), conn, func(tea.Msg) {})
			},
			[]time.Duration{50 * ms, 100 * ms, 200 * ms, 400 * ms, 800 * ms, 1600 * ms, 3200 * ms, 6400 * ms, 12800 * ms, 15000 * ms, 15000 * ms},
		},
		"listed": {
			func(t *testing.T, l *Reconnector) {
				go l.Join(t.Context(), func(event tea.Msg) {
					if up, is := event.(Up); is {
						up.Conn.Close()
					}
				})
			},
			[]time.Duration{1000 * ms, 2000 * ms, 4000 * ms, 8000 * ms, 15000 * ms, 15000 * ms},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				link, tries := failingReconnector()
				c.lose(t, link)
				last := time.Now()
				for range 20 {
					synctest.Wait()
					link.RetryNow()
					if tried := <-tries; !tried.Equal(last) {
						t.Fatalf("a hurried try came after %v", tried.Sub(last))
					}
				}
				var gaps []time.Duration
				for range c.gaps {
					tried := <-tries
					gaps = append(gaps, tried.Sub(last))
					last = tried
				}
				if !slices.Equal(gaps, c.gaps) {
					t.Errorf("after 20 hurried tries the gaps are %v, want %v", gaps, c.gaps)
				}
			})
		})
	}
}
