package resy_test

import (
	"testing"
	"time"

	"github.com/bookgate/bookgate/internal/resysim"
	"github.com/bookgate/bookgate/providers"
)

// TestLifeOfABooking runs under each switch that must make no difference.
func TestLifeOfABooking(t *testing.T) {
	t.Parallel()
	each(t, map[string]resysim.Switches{
		"plain":           {},
		"origin":          {RequireOrigin: true},
		"other shapes":    {NumericFlags: true, ZeroFeeObject: true, SwapSuccess: true, CardFields: resysim.LastFourAndBrand, RepeatSlots: true},
		"details locks":   {DetailsLocks: true},
		"lenient":         {AcceptDuplicates: true, ReuseBookTokens: true},
		"no spare card":   {RefuseSpareCard: true},
		"rotating tokens": {RotateTokens: true, OnlyLatestToken: true, MissingIs404: true},
		"cancelled stays": {KeepCancelled: true},
		"new id":          {ChangeGivesNewID: true},
		"cancel lags":     {CancelLagReads: 2},
	}, func(t *testing.T, switches resysim.Switches) {
		for _, venue := range []string{juniper, fern} {
			f := setup(t)
			f.sim.Set(func(s *resysim.Switches) { *s = switches })
			w := f.toBook(request(venue, friday, "19:00"))
			w.After.Notes = "A birthday & a pram"
			receipt := must(f.Create(f.ctx, w))(f)
			wantEqual(t, "warnings", codes(receipt.Warnings), "note_delivered")
			f.wantCalls(listPath, 0)
			made := f.sim.Reservations()[0]
			wantEqual(t, "note", made.Note, w.After.Notes)
			wantEqual(t, "card", made.Card, w.After.Terms.CardLast4)

			b := f.get(idOf(made))
			wantEqual(t, "id", receipt.Booking.ID, b.ID)
			wantEqual(t, "version", receipt.Booking.Version, b.Version)
			wantEqual(t, "guest", b.Guest.Name, "Ada Example")

			noted := must(f.Update(f.ctx, toAnnotate(b, "No pram")))(f).Booking
			wantEqual(t, "version", noted.Version, f.get(b.ID).Version)
			moved := must(f.Update(f.ctx, f.toMove(noted, map[string]string{juniper: "20:00", fern: "19:15"}[venue])))(f).Booking
			wantEqual(t, "id", moved.ID, b.ID)
			wantEqual(t, "version", moved.Version, f.get(b.ID).Version)
			wantEqual(t, "note", moved.Notes, "No pram")
			f.wantCalls(cancelPath, 0)

			cancelled := must(f.Cancel(f.ctx, toCancel(f.get(b.ID))))(f)
			wantEqual(t, "status", cancelled.Booking.Status, providers.Cancelled)
			wantEqual(t, "fee", cancelled.Charge.Fee.String(), "0.00 USD")
			wantEqual(t, "tables", len(f.sim.Reservations()), 0)
			if switches.KeepCancelled {
				wantEqual(t, "version", f.get(b.ID).Version, cancelled.Booking.Version)
			} else {
				_, err := f.Get(f.ctx, ada, b.ID)
				wantRefusal(t, err, providers.NotFound)
			}
			// The venue is read once for its facts, and afresh before the booking and the change.
			for path, want := range map[string]int{bookPath: 1, notePath: 2, changePath: 1, cancelPath: 1, profilePath: 1, venuePath: 3} {
				f.wantCalls(path, want)
			}
		}
	})
}

func TestCreateFails(t *testing.T) {
	t.Parallel()
	set := func(switches resysim.Switches) func(*fixture, *providers.Write) {
		return func(f *fixture, _ *providers.Write) { f.sim.Set(func(s *resysim.Switches) { *s = switches }) }
	}
	answer := func(path string, applied bool, reply resysim.Reply) func(*fixture, *providers.Write) {
		return func(f *fixture, _ *providers.Write) {
			f.sim.FailAlways(path, resysim.Fault{Applied: applied, Reply: reply})
		}
	}
	both := func(a, b func(*fixture, *providers.Write)) func(*fixture, *providers.Write) {
		return func(f *fixture, w *providers.Write) { a(f, w); b(f, w) }
	}
	gone := func(f *fixture, _ *providers.Write) { f.sim.RivalTakes(resysim.JuniperHall, friday, "19:00") }
	earlier := func(at string) func(*fixture, *providers.Write) {
		return func(f *fixture, w *providers.Write) {
			w.Known = []string{idOf(f.sim.BookElsewhere(resysim.JuniperHall, friday, at, 2))}
		}
	}
	objection := resysim.Body(200, `{"error": "no longer available"}`)
	type failure struct {
		meanwhile func(*fixture, *providers.Write)
		class     class
		code      providers.Code
		books     int
	}
	each(t, map[string]failure{
		"fee rises":       {set(resysim.Switches{FeeRise: 5}), rejected, providers.TermsChanged, 0},
		"cut-off moves":   {func(f *fixture, _ *providers.Write) { f.sim.SetCutOff(resysim.JuniperHall, 48*time.Hour) }, rejected, providers.TermsChanged, 0},
		"cut-off passes":  {func(f *fixture, _ *providers.Write) { f.setClock(cutOff) }, rejected, providers.TermsChanged, 0},
		"card removed":    {set(resysim.Switches{NullCards: true}), rejected, providers.TermsChanged, 0},
		"another account": {func(f *fixture, _ *providers.Write) { f.signIn(ada, f.sim.OtherToken()) }, rejected, providers.TermsChanged, 0},
		"signed out":      {func(f *fixture, _ *providers.Write) { f.sim.ExpireToken() }, notSent, providers.SignInRequired, 0},
		"null fee":        {answer(detailsPath, false, resysim.Null("cancellation.fee")), notSent, "", 0},
		"renamed fee":     {answer(detailsPath, false, resysim.Renamed("cancellation.fee", "charge")), notSent, "", 0},
		"null blocks":     {answer(detailsPath, false, resysim.Null("cancellation", "payment")), notSent, "", 0},
		"no book token":   {answer(detailsPath, false, resysim.Null("book_token")), notSent, "", 0},
		"gone before":     {gone, rejected, providers.SlotTaken, 0},
		"gone before 200": {both(gone, set(resysim.Switches{LostSlotStatus: 200})), rejected, providers.SlotTaken, 0},

		"rival 404": {set(resysim.Switches{RivalAfterDetails: true, LostSlotStatus: 404}), rejected, providers.SlotTaken, 1},
		"rival 409": {set(resysim.Switches{RivalAfterDetails: true, LostSlotStatus: 409}), rejected, providers.SlotTaken, 1},
		"rival 410": {set(resysim.Switches{RivalAfterDetails: true}), rejected, providers.SlotTaken, 1},
		"rival 200": {set(resysim.Switches{RivalAfterDetails: true, LostSlotStatus: 200}), rejected, providers.SlotTaken, 1},
		"declined":  {set(resysim.Switches{DeclineCards: true}), rejected, providers.PaymentRequired, 1},
		"403":       {answer(bookPath, false, resysim.Status(403)), rejected, "", 1},
		"400":       {answer(bookPath, false, resysim.Status(400)), maybeApplied, "", 1},
		"HTML 404":  {answer(bookPath, true, resysim.HTML(404)), maybeApplied, "", 1},
		"HTML 429":  {answer(bookPath, true, resysim.HTML(429)), maybeApplied, "", 1},

		"412 for another time":  {earlier("21:00"), rejected, providers.DuplicateBooking, 1},
		"412 for a known twin":  {earlier("19:00"), rejected, providers.DuplicateBooking, 1},
		"412 that booked":       {answer(bookPath, true, resysim.Status(412)), done, "", 1},
		"412 unexplained":       {answer(bookPath, false, resysim.Status(412)), maybeApplied, "", 1},
		"412 and a slow list":   {both(answer(bookPath, true, resysim.Status(412)), set(resysim.Switches{ListLag: time.Minute})), maybeApplied, "", 1},
		"412 and no list":       {both(earlier("21:00"), answer(listPath, false, resysim.Status(419))), maybeApplied, "", 1},
		"error that booked":     {answer(bookPath, true, objection), done, "", 1},
		"error and no list":     {both(answer(bookPath, false, objection), answer(listPath, false, resysim.HTML(200))), maybeApplied, "", 1},
		"error with an id":      {answer(bookPath, false, resysim.Body(200, `{"error": true, "reservation_id": 7}`)), maybeApplied, "", 1},
		"message alone":         {answer(bookPath, false, resysim.Body(200, `{"message": "Processing"}`)), maybeApplied, "", 1},
		"renamed id":            {answer(bookPath, true, resysim.Renamed("reservation_id", "id")), maybeApplied, "", 1},
		"null id":               {answer(bookPath, true, resysim.Null("reservation_id")), maybeApplied, "", 1},
		"success and slow list": {set(resysim.Switches{ListLagReads: 9}), done, "", 1},
	}, func(t *testing.T, c failure) {
		f := setup(t)
		w := f.toBook(dinner())
		c.meanwhile(f, &w)
		receipt, err := f.Create(f.ctx, w)
		wantWrite(t, err, c.class, c.code)
		f.wantCalls(bookPath, c.books)
		switch {
		case c.class == done:
			wantEqual(t, "id", receipt.Booking.ID, idOf(f.sim.Reservations()[0]))
		case c.class != maybeApplied:
			wantEqual(t, "applied", f.sim.Applied(bookPath), 0)
		}
		if c.code == providers.DuplicateBooking {
			wantEqual(t, "booking in the way", providers.AsError(err).BookingID, w.Known[0])
		}
		if c.code == providers.PaymentRequired {
			wantEqual(t, "link", providers.AsError(err).Link, juniperLink)
		}
	})
}

func TestBookingAfterTheCutOffAsShown(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.setClock(cutOff.Add(time.Hour))
	wantEqual(t, "fee", must(f.Create(f.ctx, f.toBook(dinner())))(f).Booking.Cancelling.Fee.String(), "50.00 USD")
}

func TestBookingAfterMidnight(t *testing.T) {
	t.Parallel()
	each(t, map[string]bool{"own date": false, "evening's date": true}, func(t *testing.T, serviceDay bool) {
		f := setup(t)
		f.sim.Set(func(s *resysim.Switches) { s.ServiceDayRows = serviceDay })
		f.sim.FailNext(bookPath, resysim.Fault{Applied: true, Reply: resysim.Body(200, `{"error": "oops"}`)})
		b := must(f.Create(f.ctx, f.toBook(request(heron, "2027-03-13", "00:30"))))(f).Booking
		wantEqual(t, "id", b.ID, idOf(f.sim.Reservations()[0]))
		wantEqual(t, "day", f.sim.Reservations()[0].Day, "2027-03-13")
		wantEqual(t, "the evening's list", ids(must(f.List(f.ctx, ada, providers.BookingQuery{From: friday, To: friday}))(f)), b.ID)
	})
}

func TestBookingStandsWithoutItsNote(t *testing.T) {
	t.Parallel()
	each(t, badReplies, func(t *testing.T, bad badReply) {
		f := setup(t)
		w := f.toBook(dinner())
		w.After.Notes = "A window, please"
		f.sim.FailAlways(notePath, resysim.Fault{Reply: bad.reply})
		receipt := must(f.Create(f.within(bad, notePath), w))(f)
		wantEqual(t, "warnings", codes(receipt.Warnings), "note_not_delivered")
		wantEqual(t, "note", receipt.Booking.Notes, "")
		f.wantCalls(notePath, 1)
	})
}

func TestNoteWithoutAToken(t *testing.T) {
	t.Parallel()
	f := setup(t)
	w := f.toBook(dinner())
	w.After.Notes = "A window, please"
	f.sim.FailNext(bookPath, resysim.Fault{Applied: true, Reply: resysim.Null("resy_token")})
	wantEqual(t, "warnings", codes(must(f.Create(f.ctx, w))(f).Warnings), "note_delivered")
}
