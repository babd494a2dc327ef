//go:build integration

package browsertest

import (
	"os"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// Screen is what a page is shown on.
type Screen struct {
	Width int // in CSS pixels
	Dark  bool
}

// The widths that pages are checked at.
const (
	Phone   = 360
	Desktop = 1024
)

// Use shows this page and later ones on a screen.
func (b *Browser) Use(s Screen) {
	b.t.Helper()
	scheme := "light"
	if s.Dark {
		scheme = "dark"
	}
	run(b, chromedp.EmulateViewport(int64(s.Width), 640))
	_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	b.must(err)
}

// Overflow returns how many pixels the page scrolls sideways.
func (b *Browser) Overflow() int {
	b.t.Helper()
	return run(b, chromedp.Evaluate[int](`document.documentElement.scrollWidth - document.documentElement.clientWidth`))
}

// Screenshot saves the whole page as a PNG, as it looks on a screen.
func (b *Browser) Screenshot(path string, s Screen) {
	b.t.Helper()
	b.Use(s)
	b.must(os.WriteFile(path, run(b, chromedp.FullScreenshot(100)), 0o600))
}
