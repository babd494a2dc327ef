package resy_test

import (
	"testing"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/providertest"
	"github.com/bookgate/bookgate/internal/resysim"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	for name, variant := range map[string]resysim.Switches{
		"as best attested": {},
		"with the other variants": {
			CardFields: resysim.LastFourAndBrand, NumericFlags: true, SwapSuccess: true, FuzzyFirst: true, RepeatSlots: true,
			LostSlotStatus: 200, MaxPageSize: 1, OffsetFromOne: true, NewestLast: true, MissingIs404: true, KeepCancelled: true,
			RotateTokens: true, ChangeGivesNewID: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			providertest.Run(t, providertest.Capabilities{Update: true, Personal: true}, func(t *testing.T) providertest.Fixture {
				g, sim := gt.OpenWithResy(t)
				g.SignIn(gt.Guest("bo"), sim.OtherToken())
				sim.Set(func(s *resysim.Switches) {
					*s = variant
					s.AcceptDuplicates = true // the suite books twice on one evening
				})
				return providertest.Fixture{
					Provider: g.Resy, Owner: gt.Guest("ada").Actor(), Stranger: gt.Guest("bo").Actor(),
					VenueID: "resy:70001", VenueName: "Juniper Hall", Option: "Dining Room",
					Now: g.Now, Advance: g.Advance,
					Fill: func() { sim.RivalTakes(resysim.JuniperHall, gt.Friday, "19:00") },
					Break: func() {
						for _, path := range []string{"/2/user", "/3/venuesearch/search", "/4/find", "/3/details", "/3/user/reservations", "/3/book"} {
							sim.FailAlways(path, resysim.Fault{Reply: resysim.HTML(200)})
						}
					},
				}
			})
		})
	}
}
