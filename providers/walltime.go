package providers

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone database
)

const offsetLayout = "-07:00"

// WallTime is what a venue's clock shows.
type WallTime struct {
	Minute int    // after midnight, 0 to 1439
	Offset string // such as "-04:00", to tell apart a time that occurs twice; usually empty
}

var wallTimePattern = regexp.MustCompile(`^(\d{1,2})(?:[:.h](\d\d)(?::00)?)?(?:([ap])\.?m\.?)?([+-]\d\d:\d\d)?$`)

// ParseWallTime reads "19:30", "7:30 pm", "7pm" or "01:30-04:00". It refuses a
// bare "7", which could be morning or evening.
func ParseWallTime(s string) (WallTime, error) {
	bad := fmt.Errorf("%s is not a time of day such as 19:30 or 7:30 pm", Quoted(s))
	m := wallTimePattern.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(s), "")))
	if m == nil || m[2]+m[3] == "" {
		return WallTime{}, bad
	}
	hour, _ := strconv.Atoi(m[1]) // the pattern admits only digits
	minute, _ := strconv.Atoi("0" + m[2])
	if hour > 23 || minute > 59 || m[3] != "" && (hour < 1 || hour > 12) {
		return WallTime{}, bad
	}
	switch m[3] {
	case "a":
		hour %= 12
	case "p":
		hour = hour%12 + 12
	}
	return WallTime{Minute: hour*60 + minute, Offset: m[4]}, nil
}

// WallTimeOf returns what the clock in zone shows at t, with the offset only
// if it shows that time twice on that day.
func WallTimeOf(t time.Time, zone Zone) WallTime {
	t = zone.In(t)
	w := WallTime{Minute: t.Hour()*60 + t.Minute()}
	if len(w.On(DateOf(t), zone)) > 1 {
		w.Offset = t.Format(offsetLayout)
	}
	return w
}

// On returns the instants at which the clock in zone shows w on a date: none
// when the clocks skip it or the offset is wrong, and two when they repeat it.
func (w WallTime) On(date Date, zone Zone) []time.Time {
	reading := date.UTC().Add(time.Duration(w.Minute) * time.Minute)
	var instants []time.Time
	// The offsets in force a day before and a day after are the only two candidates.
	for _, days := range []int{-1, 1} {
		_, offset := zone.In(reading.AddDate(0, 0, days)).Zone()
		t := zone.In(reading.Add(-time.Duration(offset) * time.Second))
		if _, actual := t.Zone(); actual != offset || slices.ContainsFunc(instants, t.Equal) {
			continue
		}
		if w.Offset == "" || w.Offset == t.Format(offsetLayout) {
			instants = append(instants, t)
		}
	}
	return instants
}

// BeforeDawn reports whether w is so early that people count it to the night before.
func (w WallTime) BeforeDawn() bool { return w.Minute < 6*60 }

func (w WallTime) String() string {
	return fmt.Sprintf("%02d:%02d%s", w.Minute/60, w.Minute%60, w.Offset)
}

// MarshalText writes the 24-hour form.
func (w WallTime) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

// UnmarshalText reads what [ParseWallTime] does.
func (w *WallTime) UnmarshalText(text []byte) (err error) {
	*w, err = ParseWallTime(string(text))
	return err
}

// Zone is an IANA time zone name, such as "America/New_York".
type Zone string

var locations sync.Map // Zone to *time.Location; loading one reads and parses a file

// ParseZone checks a zone's name. It refuses "Local": a venue's clock must not
// depend on where the server runs.
func ParseZone(name string) (Zone, error) {
	location, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		return "", fmt.Errorf("%s is not a time zone such as America/New_York or Europe/Lisbon", Quoted(name))
	}
	locations.Store(Zone(name), location)
	return Zone(name), nil
}

// In returns t on the zone's clock. With a zone that is not known, t keeps its own offset.
func (z Zone) In(t time.Time) time.Time {
	if cached, ok := locations.Load(z); ok {
		if location, ok := cached.(*time.Location); ok {
			return t.In(location)
		}
	}
	if _, err := ParseZone(string(z)); err != nil {
		return t
	}
	return z.In(t)
}

// Today returns the zone's date at now.
func (z Zone) Today(now time.Time) Date { return DateOf(z.In(now)) }

// Long returns t as a person there reads it: "Friday 12 March 2027 at 19:00".
func (z Zone) Long(t time.Time) string {
	return z.Today(t).Long() + " at " + WallTimeOf(t, z).String()
}
