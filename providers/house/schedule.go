package house

import (
	"slices"
	"strings"
	"time"

	"github.com/bookgate/bookgate/providers"
)

const (
	daysAhead     = 365
	minutesPerDay = 24 * 60
)

// seating is one time at which a service seats parties.
type seating struct {
	start, end  time.Time
	serviceDate providers.Date // the day before start's, after midnight
}

func wallTime(minute int) providers.WallTime {
	return providers.WallTime{Minute: minute % minutesPerDay}
}

// seatings returns those of one day's services, by their start. The grid is on
// the wall clock, so a time that the clocks skip is missing and one that they
// repeat is there twice; a turn is real time.
func (v venue) seatings(day providers.Date) []seating {
	var all []seating
	dates := [2]providers.Date{day, day.AddDays(1)}
	for _, s := range v.Services {
		if !slices.Contains(s.Days, day.Weekday()) {
			continue
		}
		for minute := s.First; minute <= s.Last; minute += int(s.Every / time.Minute) {
			for _, start := range wallTime(minute).On(dates[minute/minutesPerDay], v.Zone) {
				all = append(all, seating{start: start, end: start.Add(s.Turn), serviceDate: day})
			}
		}
	}
	slices.SortFunc(all, func(a, b seating) int { return a.start.Compare(b.start) })
	return all
}

// seatingAt returns the seating at a wall time of a date, which may belong to
// the service of the evening before.
func (v venue) seatingAt(date providers.Date, at providers.WallTime, now time.Time) (seating, error) {
	starts := at.On(date, v.Zone)
	switch {
	case len(starts) == 0 && at.Offset != "":
		return seating{}, notOffered("The clock at %s never shows %s on %s: that is not its offset then.", v.Name, at, date.Long())
	case len(starts) == 0:
		return seating{}, notOffered("There is no %s on %s at %s: the clocks go forward and skip it.", at, date.Long(), v.Name)
	}
	for _, s := range v.Services {
		for daysBack := range 2 {
			day, minute := date.AddDays(-daysBack), at.Minute+daysBack*minutesPerDay
			if minute < s.First || minute > s.Last || (minute-s.First)%int(s.Every/time.Minute) != 0 || !slices.Contains(s.Days, day.Weekday()) {
				continue
			}
			if len(starts) > 1 {
				return seating{}, providers.Refuse(providers.Ambiguous, "The clocks go back on %s, so %s occurs twice: as %s and as %s.",
					date.Long(), at, providers.WallTimeOf(starts[0], v.Zone), providers.WallTimeOf(starts[1], v.Zone)).
					Then("Ask the person which they mean, and give time with its offset.")
			}
			if !starts[0].After(now) {
				return seating{}, notOffered("The seating on %s has already begun.", v.Zone.Long(starts[0]))
			}
			return seating{start: starts[0], end: starts[0].Add(s.Turn), serviceDate: day}, v.checkWindow(day, now)
		}
	}
	return seating{}, notOffered("%s has no seating at %s on %s. %s", v.Name, at, date.Long(), v.hours())
}

func (v venue) checkWindow(day providers.Date, now time.Time) error {
	if last := v.Zone.Today(now).AddDays(daysAhead); day > last {
		return notOffered("%s takes bookings up to %d days ahead, which is %s.", v.Name, daysAhead, last.Long())
	}
	return nil
}

func (v venue) hours() string { return "Its hours: " + strings.Join(v.describe().Hours, " ") }

func notOffered(format string, args ...any) *providers.Error {
	return providers.Refuse(providers.NotOffered, format, args...).Then(chooseAnother)
}

const chooseAnother = "Tell the person, and let them choose among any alternatives here, or call check_availability for another day. " +
	"Do not choose for them."
