package resy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/bookgate/bookgate/providers"
)

// commitLevel says what details returns. Neither level books or holds anything.
type commitLevel int

const (
	termsOnly     commitLevel = 0
	withBookToken commitLevel = 1
)

type wireDetailsRequest struct {
	Commit    commitLevel    `json:"commit"`
	Slot      string         `json:"config_id"`
	Day       providers.Date `json:"day"`
	PartySize int            `json:"party_size"`
}

type wireDetails struct {
	wireComplaint
	BookToken struct {
		Value string `json:"value"`
	} `json:"book_token"`
	Cancellation struct {
		Fee    nullable[wireFee] `json:"fee"`
		Refund struct {
			CutOff *time.Time `json:"date_cut_off"`
		} `json:"refund"`
		Display struct {
			Policy []string `json:"policy"`
		} `json:"display"`
	} `json:"cancellation"`
	Locale struct {
		Currency string `json:"currency"`
	} `json:"locale"`
	Payment struct {
		Config struct {
			Type string `json:"type"` // "free" does not rule out a cancellation fee
		} `json:"config"`
		Amounts struct {
			Total json.Number `json:"total"`
		} `json:"amounts"`
	} `json:"payment"`
	User struct {
		Cards nullable[[]wireCard] `json:"payment_methods"`
	} `json:"user"`
	Venue struct {
		Config struct {
			CardOptional flag `json:"allow_bypass_payment_method"`
		} `json:"config"`
	} `json:"venue"`
}

type wireFee struct {
	PerGuest json.Number `json:"amount"`
	CutOff   *time.Time  `json:"date_cut_off"`
	Applies  flag        `json:"applies"` // on a reservation: cancelling now costs the fee
}

// details are a slot's terms as Resy states them just before it books.
type details struct {
	terms     providers.Terms // without the card
	needsCard bool
	cards     []wireCard
	bookToken string
}

func slotGone() *providers.Error {
	return providers.Refuse(providers.SlotTaken, "Resy no longer offers this table.").Then(chooseAnother)
}

func (s *session) details(ctx context.Context, v venue, t ticket, party int, level commitLevel) (details, error) {
	var reply wireDetails
	err := s.ask(ctx, forBooking, "/3/details", wireDetailsRequest{Commit: level, Slot: t.Slot, Day: t.Day, PartySize: party}, &reply)
	switch {
	case isGone(statusOf(err)):
		return details{}, slotGone()
	case err != nil:
		return details{}, err
	}
	d := details{terms: reply.terms(v, party), bookToken: reply.BookToken.Value}
	noTerms := d.terms.Total == nil && d.terms.CancellationFee == nil
	incomplete := noTerms || level == withBookToken && d.bookToken == ""
	switch {
	case reply.isError() && d.bookToken == "", reply.isAny() && incomplete:
		return details{}, s.objection(ctx, v, t, party)
	case incomplete:
		return details{}, unreadable("details has no terms or no book token")
	case t.FeeListed && reply.Cancellation.Fee.isNull():
		d.terms.CancellationFee = nil // Resy contradicts itself, and the cheaper answer is not the safer one
	}

	free := d.terms.Total.IsZero() && d.terms.CancellationFee.IsZero() && reply.Payment.Config.Type == "free"
	d.needsCard = !free || reply.Venue.Config.CardOptional == no
	switch cards := reply.User.Cards; {
	case cards.value != nil:
		d.cards = *cards.value
	case !cards.present:
		p, err := s.profile(ctx)
		if err != nil {
			return details{}, err
		}
		d.cards = p.cards
	}
	return d, nil
}

// objection explains an error inside a reply of success, which Resy gives for a
// lost slot but which could be anything. Only the list of slots can tell.
func (s *session) objection(ctx context.Context, v venue, t ticket, party int) error {
	offers, err := s.find(ctx, forBooking, v, wireFind{Day: t.Day, PartySize: party})
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(offers, func(o offer) bool { return o.token == t.Slot }):
		return unreadable("an error came with a status of success, about a slot that is still listed")
	}
	return slotGone()
}

// isGone reports whether a status is one of those that mean a lost slot or a stale book token.
func isGone(status int) bool {
	return status == http.StatusNotFound || status == http.StatusConflict || status == http.StatusGone
}

func (w wireDetails) terms(v venue, party int) providers.Terms {
	currency, c := cmp.Or(w.Locale.Currency, v.Currency), w.Cancellation
	return statedTerms{
		total: money(w.Payment.Amounts.Total, currency), fee: c.Fee, refundCutOff: c.Refund.CutOff, policy: c.Display.Policy,
	}.terms(currency, v.Zone, party)
}

// statedTerms is what a slot's details and a reservation both say, each in a shape of its own.
type statedTerms struct {
	total        *providers.Money
	fee          nullable[wireFee]
	refundCutOff *time.Time
	policy       []string
}

func (st statedTerms) terms(currency string, zone providers.Zone, party int) providers.Terms {
	terms := providers.Terms{Total: st.total, DueNow: st.total, Policy: joinLines(st.policy)}
	var cutOff *time.Time
	switch fee := st.fee.value; {
	case fee != nil:
		terms.CancellationFee, cutOff = forParty(money(fee.PerGuest, currency), party), fee.CutOff
	case st.fee.isNull():
		terms.CancellationFee = nothing(currency)
	}
	if terms.CancellationFee.IsZero() && owed(st.total) {
		cutOff = st.refundCutOff // what a late cancellation costs is the prepayment
	}
	if cutOff != nil {
		terms.FreeUntil = new(zone.In(*cutOff))
	}
	return terms
}

// prepare gets a book token, provided that the terms are still those shown. It
// returns the form that book and change share. Its failures are marked.
func (s *session) prepare(ctx context.Context, w providers.Write) (url.Values, error) {
	var t ticket
	if err := json.Unmarshal([]byte(w.Ref), &t); err != nil {
		return nil, providers.NotSent(fmt.Errorf("decode the quote: %w", err))
	}
	p, err := s.profile(ctx)
	if err != nil {
		return nil, providers.NotSent(err)
	}
	if p.id != t.Account {
		return nil, changed("another account has signed in to Resy")
	}
	v, err := s.venue(ctx, w.After.VenueID)
	if err == nil {
		v, err = s.readVenue(ctx, v.number) // it may have begun to ask for a human check
	}
	if err != nil {
		return nil, providers.NotSent(err)
	}
	if v.humanCheck {
		return nil, providers.Rejected(s.byHand(providers.Request{SlotQuery: slotOf(*w.After)}, v.needsHuman()))
	}
	d, err := s.details(ctx, v, t, w.After.PartySize, withBookToken)
	if providers.CodeOf(err) == providers.SlotTaken {
		s.forgetBrowsing()
		return nil, providers.Rejected(err)
	}
	if err != nil {
		return nil, providers.NotSent(err)
	}
	if err := d.checkAgainst(w.After.Terms, t, s.now()); err != nil {
		return nil, err
	}
	form := url.Values{"book_token": {d.bookToken}}
	if d.needsCard {
		form.Set("struct_payment_method", fmt.Sprintf(`{"id":%d}`, t.Card))
	}
	return form, nil
}

func (d details) checkAgainst(shown providers.Terms, t ticket, now time.Time) error {
	fresh := d.terms
	if fresh.Total == nil && shown.Total != nil || fresh.CancellationFee == nil && shown.CancellationFee != nil {
		return providers.NotSent(unreadable("details no longer states an amount"))
	}
	if d.needsCard {
		i := slices.IndexFunc(d.cards, func(c wireCard) bool { return c.ID == t.Card && c.last4() != "" })
		if i < 0 {
			return changed("Resy's terms for this table or the account's cards have changed")
		}
		fresh.CardLast4 = d.cards[i].last4()
	}
	free := fresh.CancellationFee.IsZero() && fresh.Total.IsZero()
	switch {
	case fresh.Digest() != shown.Digest():
		return changed("Resy's terms for this table have changed")
	case t.InTime && !free && fresh.FreeUntil != nil && !now.Before(*fresh.FreeUntil):
		return changed("Resy's free cancellation for this table has ended")
	}
	return nil
}

// changed rejects a write that would no longer do what was shown.
func changed(what string) error {
	return providers.Rejected(providers.Refuse(providers.TermsChanged, "Since the preview, %s.", what).Then(previewAgain))
}
