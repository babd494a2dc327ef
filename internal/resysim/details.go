package resysim

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const bookTokenLife = 5 * time.Minute

// quote is what a book token stands for. Invented: a newer one does not void it.
type quote struct {
	account *account
	slot    slot
	party   int
	terms   terms
	expires time.Time
	spent   bool
}

func (s *Sim) details(r request) answer {
	in := struct {
		Commit    int    `json:"commit"`
		Day       string `json:"day"`
		PartySize int    `json:"party_size"`
		ConfigID  string `json:"config_id"`
	}{Commit: 1} // left out, it issues a token too
	if err := r.decode(&in); err != nil {
		return invalid("body: " + err.Error())
	}
	sl, ok := s.slotOf(in.ConfigID, in.PartySize)
	// Which day a seating after midnight goes by is not known, so either will do.
	if !ok || in.Day != sl.day.Format(time.DateOnly) && in.Day != sl.start().Format(time.DateOnly) {
		return invalid("config_id, day or party_size")
	}
	who := seeker{account: r.account, party: in.PartySize, now: r.now}
	if r.account != nil {
		who.moving = r.account.changing
	}
	switch {
	case in.Commit != 0 && r.account == nil:
		return unauthorized()
	case s.switches.Ineligible:
		return refuse(http.StatusForbidden, "This table is reserved for members") // invented
	case s.free(sl, who) == 0:
		return s.lostSlot("This table is no longer available")
	}

	q := &quote{account: r.account, slot: sl, party: in.PartySize, terms: sl.venue.terms, expires: r.now.Add(bookTokenLife)}
	if in.Commit != 0 {
		q.terms.fee += s.switches.FeeRise
	}
	a := success(s.describeQuote(q))
	if in.Commit != 0 {
		// Real ones are over 1 KB, and break unless they are form-escaped.
		token := fmt.Sprintf("bt|example|%04d|%s", s.nextSerial(), strings.Repeat("a+b/c&d=", 130))
		s.quotes[token] = q
		a.body["book_token"] = object{"value": token, "date_expires": utc(q.expires)}
		if s.switches.RivalAfterDetails {
			s.sellOut(sl, r.now)
		}
	}
	if s.switches.SwapSuccess {
		a.status = http.StatusCreated
	}
	return a
}

func (s *Sim) lostSlot(message string) answer {
	if s.switches.LostSlotStatus == http.StatusOK {
		return success(object{"error": message, "message": message})
	}
	return refuse(cmp.Or(s.switches.LostSlotStatus, http.StatusGone), message)
}

func (s *Sim) describeQuote(q *quote) object {
	cutOff, due := utc(q.terms.cutOff(q.slot.start())), q.terms.deposit*float64(q.party)
	var fee, user object
	if q.terms.fee > 0 || s.switches.ZeroFeeObject {
		fee = object{"amount": q.terms.fee, "tax": nil, "date_cut_off": cutOff, "display": object{"amount": dollars(q.terms.fee)}}
	}
	if q.account != nil {
		user = object{"payment_methods": s.paymentMethods(q.account)}
	}
	kind := "free" // even with a cancellation fee
	if due > 0 {
		kind = "deposit" // invented, as is the whole reply for a paid slot
	}
	return object{
		"cancellation": object{
			"fee": fee, "refund": object{"date_cut_off": cutOff}, "credit": object{"date_cut_off": nil},
			"display": object{"policy": q.terms.policy()},
		},
		"change": object{"date_cut_off": cutOff},
		"config": object{"type": "", "double_confirmation": nil, "add_ons": nil},
		"locale": q.slot.venue.locale(),
		"payment": object{"comp": false, "config": object{"type": kind}, "amounts": object{
			"items": []object{}, "quantity": q.party, "price_per_unit": q.terms.deposit, "reservation_charge": due,
			"add_ons": 0, "subtotal": due, "resy_fee": 0, "service_fee": 0,
			"service_charge": object{"amount": 0, "value": "0%"}, "surcharge": 0, "tax": 0, "total": due,
		}},
		"user":    user,
		"venue":   object{"config": q.slot.venue.config()},
		"viewers": object{"total": 0},
	}
}
