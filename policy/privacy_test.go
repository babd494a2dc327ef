package policy

import (
	"strings"
	"testing"
	"time"

	"github.com/bookgate/bookgate/providers"
)

func TestOnlyStaffAndTheProfileSeeContactsAndThePast(t *testing.T) {
	b := providers.Booking{Guest: providers.Guest{Name: "Ada", Phone: "5550100", Email: "5550100@example.com"}}
	b.Start = time.Date(2027, time.March, 12, 19, 0, 0, 0, time.UTC)
	for caller, want := range map[Caller]bool{{}: false, {Role: Guest, Tier: Full}: false, {Role: Guest, Profile: true}: true, {Role: Staff}: true} {
		text := caller.MaskText("Ada, 5550100, 5550100@example.com", b.Guest)
		for what, got := range map[string]bool{
			"the contact details":   caller.Mask(b).Guest != providers.Guest{Name: "Ada"},
			"the number in a text":  strings.Contains(text, "555"),
			"the address in a text": strings.Contains(text, "@"),
			"a booking that's over": caller.Sees(b, b.Ends()),
		} {
			if got != want {
				t.Errorf("%+v sees %s: %t, want %t", caller, what, got, want)
			}
		}
		if !caller.Sees(b, b.Start.Add(time.Minute)) {
			t.Errorf("%+v does not see a booking that is under way", caller)
		}
	}
}
