package policy

import (
	"strings"
	"time"

	"github.com/bookgate/bookgate/providers"
)

// SeesPersonal reports whether the caller may see contact details and past
// bookings. Staff need them for their work; a guest's assistant gets them only
// with the dining profile.
func (c Caller) SeesPersonal() bool { return c.Role == Staff || c.Profile }

// Sees reports whether the caller may be shown, at now, a booking that is theirs to see otherwise.
func (c Caller) Sees(b providers.Booking, now time.Time) bool {
	return c.SeesPersonal() || b.Ends().After(now)
}

// Mask returns a booking without what the caller may not see of it.
func (c Caller) Mask(b providers.Booking) providers.Booking {
	if !c.SeesPersonal() {
		b.Guest.Phone, b.Guest.Email = "", ""
	}
	return b
}

// MaskText is [Caller.Mask] for a text about a guest, such as a summary.
func (c Caller) MaskText(text string, about providers.Guest) string {
	if c.SeesPersonal() {
		return text
	}
	// The address goes first, since it may contain the number.
	for _, detail := range []string{about.Email, about.Phone} {
		if detail != "" {
			text = strings.ReplaceAll(text, detail, "(hidden)")
		}
	}
	return text
}
