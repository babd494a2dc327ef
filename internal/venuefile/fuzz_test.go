package venuefile

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/bookgate/bookgate/providers"
)

var messagePattern = regexp.MustCompile(`^juniper\.yaml, line [1-9]\d*: \S`)

// FuzzRead's seeds are the same on every run: good files with a few slips each.
func FuzzRead(f *testing.F) {
	slips := []string{"", "0", "9", ",", ".", ":", " ", "\n", "\t", "-", "#", "{", "}", "[", "]", `"`, "“", "&a ", "*a", "<<: ", "!", "\xe9", "\n---\n"}
	random := rand.New(rand.NewPCG(1, 2))
	files := []string{juniperFile, withService("{name: Late, first_seating: 22:30, last_seating: 01:00, every: 1h, turn: 1h}")}
	for _, name := range []string{"marigold", "hoshi", "mare"} {
		data, err := sampleFiles.ReadFile("samples/" + name + ".yaml")
		if err != nil {
			f.Fatal(err)
		}
		files = append(files, string(data))
	}
	for i := range 500 {
		file := files[i%len(files)]
		for range 1 + random.IntN(3) {
			at := random.IntN(len(file))
			file = file[:at] + slips[random.IntN(len(slips))] + file[at+random.IntN(2):]
		}
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		venue, err := read(file)
		if err == nil {
			checkInvariants(t, venue)
			return
		}
		for message := range strings.SplitSeq(err.Error(), "\n") {
			if !messagePattern.MatchString(message) || providers.CleanText(message) != message {
				t.Errorf("malformed message %q", message)
			}
		}
	})
}

func checkInvariants(t *testing.T, v Venue) {
	t.Helper()
	check := func(ok bool, what string) {
		t.Helper()
		if !ok {
			t.Fatalf("bad %s in %+v", what, v)
		}
	}
	isName := func(s string) bool {
		return s != "" && s == providers.CleanLine(s) && utf8.RuneCountInString(s) <= providers.MaxName
	}
	isInterval := func(d time.Duration) bool { return d >= 5*time.Minute && d <= 12*time.Hour && d%time.Minute == 0 }
	_, zoneErr := providers.ParseZone(string(v.Zone))
	_, currencyErr := providers.ParseMoney("1", v.Currency)
	check(idPattern.MatchString(v.ID) && len(v.ID) <= maxID && isName(v.Name), "id or name")
	check(zoneErr == nil && currencyErr == nil, "zone or currency")
	check(len(v.Tables) > 0 && len(v.Services) > 0, "empty list")
	check(v.Cancellation.FeePerGuest >= 0 && v.Cancellation.FreeUntil >= 0 && v.Cancellation.FreeUntil <= maxNotice, "cancellation")
	for i, table := range v.Tables {
		check(isName(table.Name) && table.Seats >= 1 && table.Seats <= maxSeats, "table")
		for _, earlier := range v.Tables[:i] {
			check(!providers.SameName(table.Name, earlier.Name), "repeated table")
			check(providers.SameName(table.Area, earlier.Area) == (table.Area == earlier.Area), "spelling of an area")
		}
	}
	var served [daysPerWeek * minutesPerDay]bool
	for _, s := range v.Services {
		check(isName(s.Name) && isInterval(s.Every) && isInterval(s.Turn), "service")
		check(len(s.Days) > 0 && slices.IsSorted(s.Days), "days")
		check(s.First >= 0 && s.First < minutesPerDay && s.Last >= s.First && s.Last-s.First < minutesPerDay, "seatings")
		for _, day := range s.Days {
			for minute := s.First; minute <= s.Last; minute++ {
				at := (int(day)*minutesPerDay + minute) % len(served)
				if served[at] {
					t.Fatalf("services overlap in %+v", v)
				}
				served[at] = true
			}
		}
	}
}
