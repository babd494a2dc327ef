package resy_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/bookgate/bookgate/internal/resysim"
	"github.com/bookgate/bookgate/providers"
)

// badReply is an answer that any route may give.
type badReply struct {
	reply resysim.Reply
	code  providers.Code
	// whole marks a 2xx that arrives in full, after which a write to an existing booking consults the list.
	whole bool
	hangs bool
}

var badReplies = map[string]badReply{
	"401":             {reply: resysim.Status(401), code: providers.SignInRequired},
	"419":             {reply: resysim.Status(419), code: providers.SignInRequired},
	"429":             {reply: resysim.Status(429), code: providers.RateLimited},
	"429 with a wait": {reply: resysim.Throttled(time.Minute), code: providers.RateLimited},
	"challenge":       {reply: resysim.HTML(200), code: providers.ProviderUnavailable},
	"HTML 403":        {reply: resysim.HTML(403), code: providers.ProviderUnavailable},
	"500":             {reply: resysim.Status(500), code: providers.ProviderUnavailable},
	"redirect":        {reply: resysim.Redirect(307), code: providers.ProviderUnavailable},
	"reset":           {reply: resysim.Reset(), code: providers.ProviderUnavailable},
	"truncated":       {reply: resysim.Truncated(), code: providers.ProviderUnavailable},
	"endless":         {reply: resysim.Endless(), code: providers.ProviderUnavailable},
	"hang":            {reply: resysim.Hang(), code: providers.ProviderUnavailable, hangs: true},
	"empty 201":       {reply: resysim.Empty(201), code: providers.ProviderUnavailable, whole: true},
	"half":            {reply: resysim.HalfJSON(), code: providers.ProviderUnavailable, whole: true},
	"null":            {reply: resysim.Body(200, "null"), code: providers.ProviderUnavailable, whole: true},
	"a list":          {reply: resysim.Body(200, "[]"), code: providers.ProviderUnavailable, whole: true},
}

// within returns a context that does not wait out a reply on path which never comes.
func (f *fixture) within(bad badReply, path string) context.Context {
	if !bad.hangs {
		return f.ctx
	}
	ctx, cancel := context.WithCancel(f.ctx)
	f.t.Cleanup(cancel)
	f.sim.OnRequest(func(arrived string, _ bool) {
		if arrived == path {
			cancel()
		}
	})
	return ctx
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadRepliesToReads(t *testing.T) {
	t.Parallel()
	type read struct {
		path string
		link string
		call func(context.Context, *fixture) error
	}
	quote := func(ctx context.Context, f *fixture) error { return errorOf(f.Quote(ctx, ada, dinner())) }
	each(t, map[string]read{
		"check": {profilePath, "", func(ctx context.Context, f *fixture) error { return f.Check(ctx, ada) }},
		"search": {searchPath, "", func(ctx context.Context, f *fixture) error {
			return errorOf(f.Search(ctx, ada, providers.VenueQuery{Text: "juniper"}))
		}},
		"venue": {venuePath, "", func(ctx context.Context, f *fixture) error { return errorOf(f.Venue(ctx, ada, juniper)) }},
		"availability": {findPath, juniperLink, func(ctx context.Context, f *fixture) error {
			return errorOf(f.Availability(ctx, ada, day(juniper, friday)))
		}},
		"quote's slots": {findPath, juniperLink, quote},
		"quote's terms": {detailsPath, juniperLink, quote},
		"list": {listPath, "", func(ctx context.Context, f *fixture) error {
			return errorOf(f.List(ctx, ada, providers.BookingQuery{}))
		}},
		"get": {listPath, "", func(ctx context.Context, f *fixture) error { return errorOf(f.Get(ctx, ada, "bk_resy_1")) }},
	}, func(t *testing.T, r read) {
		each(t, badReplies, func(t *testing.T, bad badReply) {
			f := setup(t)
			f.sim.FailAlways(r.path, resysim.Fault{Reply: bad.reply})
			wantEqual(t, "link", wantRefusal(t, r.call(f.within(bad, r.path), f), bad.code).Link, r.link)
		})
	})
}

// write previews one kind of write, and returns the call that commits it.
type write struct {
	path, readFirst string
	preview         func(*fixture) func(context.Context) error
}

var writes = map[string]write{
	"book": {bookPath, detailsPath, func(f *fixture) func(context.Context) error {
		w := f.toBook(dinner())
		return func(ctx context.Context) error { return errorOf(f.Create(ctx, w)) }
	}},
	"cancel": {cancelPath, listPath, func(f *fixture) func(context.Context) error {
		w := toCancel(f.booked())
		return func(ctx context.Context) error { return errorOf(f.Cancel(ctx, w)) }
	}},
	"change": {changePath, detailsPath, func(f *fixture) func(context.Context) error {
		w := f.toMove(f.booked(), "20:00")
		return func(ctx context.Context) error { return errorOf(f.Update(ctx, w)) }
	}},
	"note": {notePath, listPath, func(f *fixture) func(context.Context) error {
		w := toAnnotate(f.booked(), "A window, please")
		return func(ctx context.Context) error { return errorOf(f.Update(ctx, w)) }
	}},
}

func TestBadRepliesBeforeAWrite(t *testing.T) {
	t.Parallel()
	each(t, writes, func(t *testing.T, w write) {
		each(t, badReplies, func(t *testing.T, bad badReply) {
			f := setup(t)
			commit := w.preview(f)
			f.sim.FailAlways(w.readFirst, resysim.Fault{Reply: bad.reply})
			err := commit(f.within(bad, w.readFirst))
			wantWrite(t, err, notSent, bad.code)
			f.wantCalls(w.path, 0)
			if w.path == bookPath {
				wantEqual(t, "link", providers.AsError(err).Link, juniperLink)
			}
		})
	})
}

func TestBadRepliesToWrites(t *testing.T) {
	t.Parallel()
	each(t, writes, func(t *testing.T, w write) {
		each(t, map[string]bool{"lost": false, "applied": true}, func(t *testing.T, applied bool) {
			each(t, badReplies, func(t *testing.T, bad badReply) {
				want := maybeApplied
				switch {
				case bad.code != providers.ProviderUnavailable && applied:
					return // Resy checks the sign-in and the rate before it acts
				case bad.code != providers.ProviderUnavailable:
					want = rejected
				case bad.whole && applied && w.path != bookPath:
					want = done // on the evidence of the list
				}
				f := setup(t)
				commit := w.preview(f)
				f.sim.FailAlways(w.path, resysim.Fault{Applied: applied, Reply: bad.reply})
				err := commit(f.within(bad, w.path))
				wantWrite(t, err, want, bad.code)
				f.wantCalls(w.path, 1)
				if err != nil && !strings.Contains(providers.AsError(err).Message, "Resy") {
					t.Errorf("%q does not name Resy", err)
				}
			})
		})
	})
}
