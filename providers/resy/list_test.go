package resy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/bookgate/bookgate/internal/resysim"
	"github.com/bookgate/bookgate/providers"
)

func TestListReadsEveryPage(t *testing.T) {
	t.Parallel()
	cases := map[string]resysim.Switches{}
	for _, size := range []int{0, 1, 2, 3, 7} {
		cases[fmt.Sprint(size, " from 0")] = resysim.Switches{MaxPageSize: size, NewestLast: true, RotateTokens: true}
		cases[fmt.Sprint(size, " from 1")] = resysim.Switches{MaxPageSize: size, OffsetFromOne: true}
	}
	each(t, cases, func(t *testing.T, switches resysim.Switches) {
		f := setup(t)
		f.sim.Set(func(s *resysim.Switches) { *s = switches })
		want := make([]string, 7)
		for i := len(want) - 1; i >= 0; i-- {
			want[i] = idOf(f.sim.BookElsewhere(resysim.JuniperHall, string(providers.Date(friday).AddDays(i)), "19:00", 2))
		}
		wantEqual(t, "list", ids(must(f.List(f.ctx, ada, providers.BookingQuery{}))(f)), strings.Join(want, ", "))
		f.get(want[0])
		f.get(want[6])
	})
}

func TestIncompleteListIsNoList(t *testing.T) {
	t.Parallel()
	each(t, map[string]func(*fixture){
		"rows null":    failing(listPath, resysim.Fault{Reply: resysim.Null("reservations")}),
		"rows renamed": failing(listPath, resysim.Fault{Reply: resysim.Renamed("reservations", "items")}),
		"no total":     failing(listPath, resysim.Fault{Reply: resysim.Null("metadata")}),
		"offset ignored": failing(listPath, resysim.Fault{Reply: resysim.Body(200, `{"metadata": {"total": 2}, "reservations": [
			{"reservation_id": 1, "day": "2027-03-12", "time_slot": "19:00:00", "num_seats": 2, "venue": {"id": 70001}}]}`)}),
		"second page fails": func(f *fixture) {
			f.sim.FailNext(listPath, resysim.Fault{})
			f.sim.FailAlways(listPath, resysim.Fault{Reply: resysim.Status(404)})
		},
		"shrinks meanwhile": func(f *fixture) {
			f.sim.OnRequest(func(path string, applied bool) {
				if path == listPath && applied && len(f.sim.Reservations()) == 3 {
					cancelElsewhere(f)
				}
			})
		},
	}, func(t *testing.T, strike func(*fixture)) {
		f := setup(t)
		f.sim.Set(func(s *resysim.Switches) { s.MaxPageSize = 1 })
		var last string
		for _, at := range []string{"18:00", "19:00", "20:00"} {
			last = idOf(f.sim.BookElsewhere(resysim.JuniperHall, friday, at, 2))
		}
		strike(f)
		_, err := f.Get(f.ctx, ada, last)
		wantRefusal(t, err, providers.ProviderUnavailable)
	})
}

func TestAVenueThatLeftResyHidesNoBooking(t *testing.T) {
	t.Parallel()
	f := setup(t)
	id := idOf(f.sim.BookElsewhere(resysim.JuniperHall, friday, "19:00", 2))
	f.sim.FailAlways(venuePath, resysim.Fault{Reply: resysim.Status(404)})
	b := f.get(id)
	wantEqual(t, "the booking", b.VenueName+", "+b.Zone.Long(b.Start), "Juniper Hall, Friday 12 March 2027 at 19:00")
}

func TestListFilters(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.sim.Set(func(s *resysim.Switches) { s.KeepCancelled = true })
	old := idOf(f.sim.BookElsewhere(resysim.LittleFern, "2027-02-01", "19:00", 2))
	west := idOf(f.sim.BookElsewhere(resysim.NightHeron, friday, "19:00", 2))
	east := idOf(f.sim.BookElsewhere(resysim.JuniperHall, friday, "21:00", 2))
	dropped := f.sim.BookElsewhere(resysim.LittleFern, "2027-04-01", "19:00", 2)
	f.sim.CancelElsewhere(dropped.ID)
	live := providers.LiveStatuses()

	must(f.List(f.ctx, ada, providers.BookingQuery{From: friday}))(f)
	f.wantCalls(listPath, 1)
	for _, c := range []struct {
		q    providers.BookingQuery
		want []string
	}{
		{providers.BookingQuery{}, []string{east, west, idOf(dropped)}},
		{providers.BookingQuery{From: "2027-01-01", Statuses: live}, []string{old, east, west}},
		{providers.BookingQuery{To: "2027-02-28"}, []string{old}},
		{providers.BookingQuery{Statuses: []providers.Status{providers.Cancelled}}, []string{idOf(dropped)}},
		{providers.BookingQuery{VenueID: heron}, []string{west}},
		{providers.BookingQuery{Text: "HERON"}, []string{west}},
		{providers.BookingQuery{Limit: 1}, []string{east}},
		{providers.BookingQuery{Limit: 1, After: providers.Position{Start: f.get(east).Start, ID: east}}, []string{west}},
		{providers.BookingQuery{Owner: bo.User}, nil},
	} {
		wantEqual(t, fmt.Sprintf("%+v", c.q), ids(must(f.List(f.ctx, ada, c.q))(f)), strings.Join(c.want, ", "))
	}
	f.get(old)
	_, err := f.Get(f.ctx, providers.Actor{User: bo.User, Staff: true}, east)
	wantRefusal(t, err, providers.NotFound)
}

func TestHistoryOutlivesItsVenue(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.sim.FailAlways(venuePath, resysim.Fault{Reply: resysim.Status(404)})
	b := f.get(idOf(f.sim.BookElsewhere(resysim.LittleFern, "2027-02-01", "19:00", 2)))
	wantEqual(t, "booking", b.VenueName+" "+b.Zone.Long(b.Start), "Little Fern Monday 1 February 2027 at 19:00")
}

func TestWhatCancellingCosts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		venue int
		now   time.Time
		null  []string
		want  string
	}{
		{resysim.JuniperHall, cutOff.Add(-time.Second), nil, "fee 0.00 USD, refund 0.00 USD"},
		{resysim.JuniperHall, cutOff, nil, "fee 50.00 USD, refund 0.00 USD"},
		{resysim.JuniperHall, cutOff, []string{"reservations.cancellation.fee.amount"}, "fee unknown, refund 0.00 USD"},
		{resysim.JuniperHall, monday, []string{"reservations.cancellation", "reservations.payment"}, "fee unknown, refund unknown"},
		{resysim.NightHeron, monday, nil, "fee 0.00 USD, refund 100.00 USD"},
		{resysim.NightHeron, cutOff, nil, "fee 0.00 USD, refund unknown"},
	} {
		f := setup(t)
		f.setClock(c.now)
		f.sim.FailAlways(listPath, resysim.Fault{Reply: resysim.Null(c.null...)})
		charge := f.get(idOf(f.sim.BookElsewhere(c.venue, friday, "19:00", 2))).Cancelling
		wantEqual(t, "charge", fmt.Sprintf("fee %s, refund %s", charge.Fee, charge.Refund), c.want)
	}
}
