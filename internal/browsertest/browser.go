//go:build integration

package browsertest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"
)

// patience bounds each step. It is long because CI runs on few, busy cores.
const patience = time.Minute

// Browser is one tab with its own cookies and passkeys. Any step that fails ends the test.
type Browser struct {
	t             testing.TB
	tab           context.Context
	authenticator webauthn.AuthenticatorID
}

// Start starts the chromium on the path, and stops it when the test ends.
func Start(t testing.TB) *Browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("these tests need Chromium, as Debian's package chromium has it: %v", err)
	}
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // it will not start as root otherwise
	)
	process, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(process)
	t.Cleanup(closeTab)
	b := &Browser{t: t, tab: tab}
	b.must(chromedp.Do(tab)) // the first action starts the process, which lives as long as that action's context
	b.watchConsole()
	_, err = chromedp.Call(tab, webauthn.Enable, webauthn.EnableParams{})
	b.must(err)
	b.NewDevice()
	return b
}

func (b *Browser) watchConsole() {
	ctx, stop := context.WithCancel(b.tab)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Source == "security" || strings.Contains(m.Text, "Content Security Policy")) {
				b.t.Errorf("the browser's console: %s", m)
			}
		}
	}()
	b.t.Cleanup(func() {
		stop()
		<-done
	})
}

// NewDevice swaps the authenticator for one with no passkeys.
func (b *Browser) NewDevice() {
	b.t.Helper()
	if b.authenticator != "" {
		_, err := chromedp.Call(b.tab, webauthn.RemoveVirtualAuthenticator, webauthn.RemoveVirtualAuthenticatorParams{AuthenticatorID: b.authenticator})
		b.must(err)
	}
	added, err := chromedp.Call(b.tab, webauthn.AddVirtualAuthenticator, webauthn.AddVirtualAuthenticatorParams{Options: &webauthn.VirtualAuthenticatorOptions{
		Protocol: "ctap2", Transport: "internal", HasResidentKey: true, HasUserVerification: true,
	}})
	b.must(err)
	b.authenticator = added.AuthenticatorID
	_, err = chromedp.Call(b.tab, webauthn.SetAutomaticPresenceSimulation, webauthn.SetAutomaticPresenceSimulationParams{AuthenticatorID: b.authenticator, Enabled: true})
	b.must(err)
	b.SetVerified(true)
}

// SetVerified says whether the person gets past the passkey prompt. At first they do.
func (b *Browser) SetVerified(verified bool) {
	b.t.Helper()
	_, err := chromedp.Call(b.tab, webauthn.SetUserVerified, webauthn.SetUserVerifiedParams{AuthenticatorID: b.authenticator, IsUserVerified: verified})
	b.must(err)
}

func (b *Browser) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("the browser: %v", err)
	}
}

func try[T any](b *Browser, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func run[T any](b *Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := try(b, action)
	b.must(err)
	return result
}

// Open goes to an address, and follows its redirects.
func (b *Browser) Open(address string) {
	b.t.Helper()
	run(b, chromedp.Navigate(address))
}

// URL returns the page's address.
func (b *Browser) URL() string {
	b.t.Helper()
	return run(b, chromedp.Location())
}

// Text returns the text that the page shows.
func (b *Browser) Text() string {
	b.t.Helper()
	return run(b, chromedp.Evaluate[string](`document.body.innerText`))
}

// Has reports whether anything on the page matches a CSS selector.
func (b *Browser) Has(selector string) bool {
	b.t.Helper()
	return run(b, chromedp.Evaluate[bool](matches(selector)))
}

func matches(selector string) string {
	return fmt.Sprintf(`document.querySelector(%q) !== null`, selector)
}

// Wait waits until something on the page matches a CSS selector.
func (b *Browser) Wait(selector string) {
	b.t.Helper()
	b.until(matches(selector))
}

// until polls from outside, since a wait inside the page would end with a navigation.
func (b *Browser) until(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
		if met, err := try(b, chromedp.Evaluate[bool](condition)); err == nil && met {
			return
		}
	}
	b.t.Fatalf("waited in vain for %s at %s:\n%s", condition, b.URL(), b.Text())
}

func (b *Browser) require(selector string) chromedp.CSS {
	b.t.Helper()
	if !b.Has(selector) {
		b.t.Fatalf("there is no %s at %s:\n%s", selector, b.URL(), b.Text())
	}
	return chromedp.CSS(selector)
}

// Click clicks something that leaves the page where it is.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	run(b, chromedp.Click(b.require(selector)))
}

// Type types into the field with that name.
func (b *Browser) Type(name, text string) {
	b.t.Helper()
	run(b, chromedp.SendKeys(b.require("input[name="+name+"]"), text))
}

// Follow clicks a link or a button, and waits for the page that it leads to.
func (b *Browser) Follow(selector string) {
	b.t.Helper()
	run(b, chromedp.Evaluate[bool](`window.leaving = true`))
	b.Click(selector)
	b.until(`!window.leaving && document.readyState === "complete"`)
}
