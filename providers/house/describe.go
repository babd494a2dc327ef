package house

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bookgate/bookgate/internal/venuefile"
	"github.com/bookgate/bookgate/providers"
)

func (v venue) describe() providers.Venue {
	d := providers.Venue{
		ID: v.id(), Name: v.Name, Zone: v.Zone, Currency: v.Currency, Cuisine: v.Cuisine, Address: v.Address,
		Phone: v.Phone, Website: v.Website, MenuURL: v.MenuURL, Description: v.Description, Options: v.areas(),
		Rules: []string{
			fmt.Sprintf("The largest table seats %d.", v.mostSeats("")),
			fmt.Sprintf("Bookings open %d days ahead.", daysAhead),
			v.policy().describe(),
		},
	}
	for _, s := range v.Services {
		d.Hours = append(d.Hours, describeService(s)+".")
	}
	return d
}

func describeService(s venuefile.Service) string {
	days := "every day"
	if len(s.Days) < 7 {
		var names []string
		for day := time.Monday; day <= time.Saturday+1; day++ {
			if slices.Contains(s.Days, day%7) {
				names = append(names, (day % 7).String()[:3])
			}
		}
		days = strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, %s: seatings from %s to %s, every %s; a table is kept for %s",
		s.Name, days, wallTime(s.First), wallTime(s.Last), describeDuration(s.Every), describeDuration(s.Turn))
}

func describeDuration(d time.Duration) string {
	n, unit := int64(d/time.Minute), "minute"
	if d%time.Hour == 0 {
		n, unit = int64(d/time.Hour), "hour"
	}
	if n != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%d %s", n, unit)
}

// areas returns the seating areas in the order of the file.
func (v venue) areas() []string {
	var areas []string
	for _, t := range v.Tables {
		if t.Area != "" && !slices.Contains(areas, t.Area) {
			areas = append(areas, t.Area)
		}
	}
	return areas
}

// mostSeats returns the size of the largest table in an area, or anywhere if area is "".
func (v venue) mostSeats(area string) int {
	var most int
	for _, t := range v.Tables {
		if area == "" || t.Area == area {
			most = max(most, t.Seats)
		}
	}
	return most
}
