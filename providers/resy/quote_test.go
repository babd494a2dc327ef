package resy_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/bookgate/bookgate/internal/resysim"
	"github.com/bookgate/bookgate/providers"
)

func describeTerms(t providers.Terms) string {
	return fmt.Sprintf("due %s, fee %s, card %q", t.DueNow, t.CancellationFee, t.CardLast4)
}

func TestQuoteTerms(t *testing.T) {
	t.Parallel()
	second, spare := dinner(), request(fern, friday, "19:00")
	second.PaymentMethod, spare.PaymentMethod = "1881", "1881"
	f := setup(t)
	for want, r := range map[string]providers.Request{
		`due 0.00 USD, fee 50.00 USD, card "4242"`:  dinner(),
		`due 0.00 USD, fee 50.00 USD, card "1881"`:  second,
		`due 0.00 USD, fee 0.00 USD, card ""`:       spare,
		`due 100.00 USD, fee 0.00 USD, card "4242"`: request(heron, "2027-03-13", "00:30"),
	} {
		quote := must(f.Quote(f.ctx, ada, r))(f)
		wantEqual(t, "terms", describeTerms(quote.Slot.Terms), want)
		wantEqual(t, "repeat", cmp.Diff(quote, must(f.Quote(f.ctx, ada, r))(f)), "")
	}
	terms := f.toBook(dinner()).After.Terms
	wantEqual(t, "policy", terms.Policy, "Late cancellations cost $25.00 for each guest.")
	wantEqual(t, "cut-off", terms.FreeUntil.UTC(), cutOff)

	for perGuest, want := range map[float64]string{19.99: "39.98 USD", 0.29: "0.58 USD", 0.001: "unknown"} {
		f.sim.SetFee(resysim.JuniperHall, perGuest)
		wantEqual(t, "fee", f.toBook(dinner()).After.Terms.CancellationFee.String(), want)
	}
}

func TestQuoteNeverSubstitutes(t *testing.T) {
	t.Parallel()
	const all = "19:00 Patio, 19:15 Indoor Dining, 20:00 Indoor Dining, 20:00 Patio"
	f := setup(t)
	for _, c := range []struct {
		at, option string
		code       providers.Code
	}{
		{"19:00", "Dining Room", providers.NotOffered},
		{"19:00", "Indoor Dining", providers.SlotTaken},
		{"19:30", "", providers.SlotTaken},
		{"20:00", "", providers.Ambiguous},
	} {
		r := request(fern, friday, c.at)
		r.Option = c.option
		_, err := f.Quote(f.ctx, ada, r)
		wantEqual(t, "alternatives", times(wantRefusal(t, err, c.code).Alternatives), all)
	}
	f.wantCalls(detailsPath, 0)

	r := request(fern, friday, "20:00")
	r.Option = "indoor  dining"
	wantEqual(t, "option", f.toBook(r).After.Option, "Indoor Dining")

	f.sim.FailNext(detailsPath, resysim.Fault{Reply: resysim.Status(410)})
	_, err := f.Quote(f.ctx, ada, r)
	wantEqual(t, "alternatives", times(wantRefusal(t, err, providers.SlotTaken).Alternatives), "19:00 Patio, 19:15 Indoor Dining, 20:00 Patio")
}

func TestQuoteHandsOff(t *testing.T) {
	t.Parallel()
	type handOff struct {
		switches resysim.Switches
		actor    providers.Actor
		venue    string
		card     string
		code     providers.Code
	}
	each(t, map[string]handOff{
		"human check":    {actor: ada, venue: jupiter, code: providers.Unsupported},
		"ineligible":     {switches: resysim.Switches{Ineligible: true}, actor: ada, venue: juniper, code: providers.NotOffered},
		"no card":        {actor: bo, venue: juniper, code: providers.PaymentRequired},
		"null card list": {switches: resysim.Switches{NullCards: true}, actor: ada, venue: juniper, code: providers.PaymentRequired},
		"unknown card":   {actor: ada, venue: juniper, card: "0000", code: providers.PaymentRequired},
	}, func(t *testing.T, c handOff) {
		f := setup(t)
		f.sim.Set(func(s *resysim.Switches) { *s = c.switches })
		r := request(c.venue, friday, "19:00")
		r.PaymentMethod = c.card
		_, err := f.Quote(f.ctx, c.actor, r)
		if link := wantRefusal(t, err, c.code).Link; link == "" || c.venue == juniper && link != juniperLink {
			t.Errorf("the link is %q", link)
		}
	})
}

func TestTwoCardsAlike(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.sim.FailAlways(detailsPath, resysim.Fault{Reply: resysim.Body(200, `{"cancellation": {"fee": {"amount": 5}},
		"user": {"payment_methods": [{"id": 1, "display": "4242"}, {"id": 2, "display": "4242"}]}}`)})
	for _, last4 := range []string{"4242", ""} {
		r := dinner()
		r.PaymentMethod = last4
		_, err := f.Quote(f.ctx, ada, r)
		wantRefusal(t, err, providers.Ambiguous)
	}
}

func TestClocksChange(t *testing.T) {
	t.Parallel()
	f := setup(t)
	listing := func(start string) resysim.Fault {
		return resysim.Fault{Reply: resysim.Body(200, `{"results": {"venues": [{"venue": {"id": {"resy": 70001}},
			"slots": [{"config": {"type": "Bar", "token": "t"}, "date": {"start": "`+start+`"}}]}]}}`)}
	}
	f.sim.FailAlways(detailsPath, resysim.Fault{Reply: resysim.Body(200,
		`{"cancellation": {"fee": null}, "payment": {"config": {"type": "free"}, "amounts": {"total": 0}}}`)})

	f.sim.FailAlways(findPath, listing("2027-11-07 01:30:00"))
	wantEqual(t, "repeated hour", times(must(f.Availability(f.ctx, ada, day(juniper, "2027-11-06")))(f)), "01:30-04:00 Bar")
	_, err := f.Quote(f.ctx, ada, request(juniper, "2027-11-07", "01:30"))
	wantEqual(t, "alternatives", times(wantRefusal(t, err, providers.Ambiguous).Alternatives), "01:30-04:00 Bar")
	_, err = f.Quote(f.ctx, ada, request(juniper, "2027-11-07", "01:30-05:00"))
	wantRefusal(t, err, providers.SlotTaken)
	wantEqual(t, "start", f.toBook(request(juniper, "2027-11-07", "01:30-04:00")).After.Start.Format(time.RFC3339), "2027-11-07T01:30:00-04:00")

	f.sim.FailAlways(findPath, listing("2027-03-14 02:30:00"))
	wantEqual(t, "skipped hour", times(must(f.Availability(f.ctx, ada, day(juniper, "2027-03-13")))(f)), "")
	_, err = f.Quote(f.ctx, ada, request(juniper, "2027-03-14", "02:30"))
	wantRefusal(t, err, providers.NotOffered)
}
