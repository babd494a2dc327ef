package resysim

import "time"

// Switches are standing behaviours. The zero value is the best-attested Resy:
// it locks no table, lists a booking at once, and refuses a duplicate.
type Switches struct {
	// Signing in.

	EmailChallenge bool          // an SMS code is answered with a demand for the e-mail address
	ClaimOnly      bool          // an SMS code is answered with a claim, but no challenge or token
	NestedToken    bool          // an SMS login gives user.token instead of token
	TokenLife      time.Duration // of user tokens issued from now on; 45 days if zero
	RequireOrigin  bool          // book fails without Origin and Referer, as was reported in 2023

	// The shape of replies.

	CardFields     CardFields
	NumericFlags   bool // is_default, venue_opt_in, allowed and applies are 0 or 1, not booleans
	NullCards      bool // payment_methods is null, even for an account with cards
	ZeroFeeObject  bool // no fee is an object with amount 0, not null
	SwapSuccess    bool // details succeeds with 201 and book with 200
	FuzzyFirst     bool // a search ranks near matches above exact ones
	ForbidUnknown  bool // an unknown venue is 403, not 404
	OmitFullVenues bool // with no table free, find has no venues instead of no slots
	RepeatSlots    bool // find lists each token twice, once as not visible
	Ineligible     bool // every slot is an exclusive that the account cannot take

	// From details to book.

	FeeRise           float64 // is added to the fee per guest when details issues a book token
	RivalAfterDetails bool    // a rival takes the slot as soon as a book token is issued
	DetailsLocks      bool    // a live book token keeps a table from everyone else
	LostSlotStatus    int     // for a lost slot or a stale book token: 404, 409, 410 (if zero), or 200 with an error
	AcceptDuplicates  bool    // a second table at one venue on one day is booked, not refused with 412
	ReuseBookTokens   bool    // a spent book token books again, unless that is refused as a duplicate
	DeclineCards      bool    // any card is 402; the status is invented
	RefuseSpareCard   bool    // a card sent where none is needed is 403

	// The list of reservations. A lag is judged at each read, so that zeroing
	// it ends it. Each request is a read, a further page or a failed one too.

	ListLag         time.Duration // a new or changed booking shows only after this long,
	ListLagReads    int           // and after this many reads that miss it
	CancelLag       time.Duration // a cancelled booking looks live for this long,
	CancelLagReads  int           // and for this many reads
	MaxPageSize     int           // caps the rows of a page, whatever limit is asked for
	OffsetFromOne   bool          // the first row has offset 1, not 0
	NewestLast      bool          // rows come in the order of booking, not of dining
	MissingIs404    bool          // a resy_token that selects nothing is 404 with code 1025, not an empty list
	KeepCancelled   bool          // a cancelled row stays, with the string "cancelled" as its status
	RotateTokens    bool          // resy_token differs on every read
	OnlyLatestToken bool          // invented: a new resy_token voids the reservation's earlier ones
	ServiceDayRows  bool          // invented: a seating after midnight has the evening's day, not its own

	// Changing and cancelling.

	ChangeGivesNewID bool // the reservation's id does not survive a change
	ForbidChange     bool // change.allowed is false
	ForbidCancel     bool // cancellation.allowed is false
}

// CardFields is what a card's last four digits and its brand are called.
type CardFields int

// The names that clients are known to read.
const (
	DisplayAndType   CardFields = iota // display, type
	Last4AndCardType                   // last_4, card_type
	LastFourAndBrand                   // last_four, brand
)

func (f CardFields) names() (digits, brand string) {
	switch f {
	case Last4AndCardType:
		return "last_4", "card_type"
	case LastFourAndBrand:
		return "last_four", "brand"
	default:
		return "display", "type"
	}
}

// Set changes the switches. change must not call the simulator.
func (s *Sim) Set(change func(*Switches)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.switches)
}

// flag encodes one of the flags that are seen both as booleans and as numbers.
func (s *Sim) flag(on bool) any {
	if s.switches.NumericFlags {
		return bit(on)
	}
	return on
}
