package gatetest

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/bookgate/bookgate/internal/resysim"
	"github.com/bookgate/bookgate/policy"
	"github.com/bookgate/bookgate/providers/resy"
)

// noResy is Resy's address in a test without a simulator, so that none can
// reach the real service. Nothing can listen on port 0.
const noResy = "http://127.0.0.1:0"

// StartResy starts a simulator on the folder's clock, and points all later
// commands at it. Nobody is signed in, and there is no request budget unless a
// command's own words set one.
func (f *Folder) StartResy() *resysim.Sim {
	f.t.Helper()
	sim := resysim.Start(f.t, f.Now)
	f.resyURL = sim.URL
	return sim
}

// WithResy is [Folder.StartResy] with the user local signed in to the first account.
func (f *Folder) WithResy() *resysim.Sim {
	f.t.Helper()
	sim := f.StartResy()
	f.SignIn(sim.Token())
	return sim
}

// SignIn runs `bookgate login resy` with a token and any further flags. That
// reads the simulator's profile once, and adds an entry to the log.
func (f *Folder) SignIn(token string, flags ...string) {
	f.t.Helper()
	words := append([]string{"login", "resy", "--method", "token", "--api-key", resysim.APIKey}, flags...)
	if stdout, stderr, status := f.Answer(token+"\n", words...); status != 0 {
		f.t.Fatalf("bookgate login: exit status %d\n%s%s", status, stdout, stderr)
	}
}

// Answer runs a [Folder.Command] with text on its standard input, whatever its exit status.
func (f *Folder) Answer(input string, words ...string) (stdout, stderr string, status int) {
	f.t.Helper()
	var out, errOut bytes.Buffer
	cmd := f.Command(words...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &out, &errOut
	if err := cmd.Run(); cmd.ProcessState == nil {
		f.t.Fatal(err)
	}
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

// OpenWithResy is [Open] with a simulator on the gateway's clock, no request
// budget, and Guest("ada") signed in to the first account.
func OpenWithResy(t testing.TB, venues ...string) (*Gate, *resysim.Sim) {
	t.Helper()
	g := newGate(t)
	sim := resysim.Start(t, g.now)
	g.start(sim.URL, venues)
	g.SignIn(Guest("ada"), sim.Token())
	return g, sim
}

// SignIn stores a caller's Resy token, with no call to the simulator.
func (g *Gate) SignIn(c policy.Caller, token string) {
	g.t.Helper()
	Must(g.t, g.ResyVault.Put(context.Background(), c.User, resy.Credentials{APIKey: resysim.APIKey, Token: token}))
}
