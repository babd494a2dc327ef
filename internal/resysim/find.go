package resysim

import (
	"maps"
	"strconv"
	"time"
)

type findInput struct {
	VenueID   int      `json:"venue_id"`
	Day       string   `json:"day"`
	PartySize int      `json:"party_size"`
	Lat       *float64 `json:"lat"`
	Long      *float64 `json:"long"`
	ResyToken string   `json:"resy_token"` // of a reservation to change
}

func (s *Sim) findByQuery(r request) answer {
	coordinate := func(name string) *float64 {
		if degrees, err := strconv.ParseFloat(r.values.Get(name), 64); err == nil {
			return &degrees
		}
		return nil
	}
	return s.find(r, findInput{
		VenueID: r.number("venue_id"), Day: r.values.Get("day"), PartySize: r.number("party_size"),
		Lat: coordinate("lat"), Long: coordinate("long"), ResyToken: r.values.Get("resy_token"),
	})
}

func (s *Sim) findByJSON(r request) answer {
	var in findInput
	if err := r.decode(&in); err != nil {
		return invalid("body: " + err.Error())
	}
	return s.find(r, in)
}

func (s *Sim) find(r request, in findInput) answer {
	v := s.venue(in.VenueID)
	day, ok := parseDay(in.Day)
	switch {
	case !ok || in.PartySize < 1 || in.Lat == nil || in.Long == nil:
		return invalid("day, party_size, lat or long")
	case v == nil:
		return s.unknownVenue() // invented for this route
	}
	who := seeker{account: r.account, party: in.PartySize, now: r.now}
	if in.ResyToken != "" {
		b := s.liveBooking(r.account, in.ResyToken)
		if b == nil {
			return noReservation()
		}
		// Invented: details takes no resy_token, so it remembers this one.
		who.moving, r.account.changing = b.id, b.id
	}

	slots, venues := s.openSlots(v, day, who), []object{}
	if len(slots) > 0 || !s.switches.OmitFullVenues {
		venues = append(venues, object{
			"venue": object{"id": object{"resy": v.id}, "name": v.name, "location": object{"time_zone": v.city.zone.String()}},
			"slots": slots,
		})
	}
	return success(object{"query": object{"day": in.Day, "party_size": in.PartySize}, "results": object{"venues": venues}})
}

func (s *Sim) openSlots(v *venue, day time.Time, who seeker) []object {
	open := []object{}
	for i, sl := range v.slots(day) {
		free := s.free(sl, who)
		if free == 0 {
			continue
		}
		notice := orNull(int(v.terms.notice.Seconds()))
		listed := object{
			"config": object{"id": 910001 + i, "type": sl.seating.name, "token": sl.token(who.party)},
			"date":   object{"start": sl.start().Format(time.DateTime), "end": sl.start().Add(turn).Format(time.DateTime)},
			"size":   object{"min": 1, "max": v.maxParty}, "quantity": free, "template": object{"id": sl.template()},
			"shift": object{"id": 5001, "day": day.Format(time.DateOnly), "service": object{"type": object{"id": dinner}}},
			"lock":  nil, "is_global_dining_access": false,
			"payment": object{
				"is_paid": v.terms.needCard(), "cancellation_fee": orNull(v.terms.fee), "deposit_fee": orNull(v.terms.deposit),
				"service_charge": nil, "secs_cancel_cut_off": notice, "time_cancel_cut_off": nil,
				"secs_change_cut_off": notice, "time_change_cut_off": nil,
			},
		}
		if s.switches.Ineligible {
			listed["exclusive"] = object{"is_eligible": false}
		}
		open = append(open, listed)
		if s.switches.RepeatSlots {
			twin := maps.Clone(listed)
			twin["config"] = object{"id": 920001 + i, "type": sl.seating.name, "token": sl.token(who.party), "is_visible": false}
			open = append(open, twin)
		}
	}
	return open
}

func (s *Sim) calendar(r request) answer {
	v := s.venue(r.number("venue_id"))
	from, fromOK := parseDay(r.values.Get("start_date"))
	to, toOK := parseDay(r.values.Get("end_date"))
	who := seeker{account: r.account, party: r.number("num_seats"), now: r.now}
	switch {
	case !fromOK || !toOK || who.party < 1:
		return invalid("start_date, end_date or num_seats")
	case v == nil:
		return s.unknownVenue()
	}
	last, scheduled := v.lastDay(r.now), []object{}
	if today := last.AddDate(0, 0, -daysAhead); from.Before(today) {
		from = today
	}
	for day := from; !day.After(to) && !day.After(last); day = day.AddDate(0, 0, 1) {
		state := "sold-out"
		if len(s.openSlots(v, day, who)) > 0 {
			state = "available"
		}
		scheduled = append(scheduled, object{
			"date":      day.Format(time.DateOnly),
			"inventory": object{"reservation": state, "event": "not available", "walk-in": "not available"},
		})
	}
	return success(object{"last_calendar_day": last.Format(time.DateOnly), "scheduled": scheduled})
}
