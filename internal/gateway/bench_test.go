package gateway_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/providers"
)

const benchTables, benchSittings = 20, 5

// benchGate has a restaurant of twenty tables.
func benchGate(b *testing.B) *gt.Gate {
	b.Helper()
	var tables []string
	for i := range benchTables {
		tables = append(tables, fmt.Sprintf("{name: T%d, seats: %d, area: Area %d}", i, 2+i%3*2, i%2))
	}
	return gt.Open(b, strings.Replace(gt.Solo, "  - {name: Only, seats: 4}", "  ["+strings.Join(tables, ", ")+"]", 1))
}

// nthTable fills each day before the next, and moves the clock along to stay inside the booking window.
func nthTable(g *gt.Gate, n int) gt.Args {
	day := n / (benchTables * benchSittings)
	g.SetClock(gt.Start.Add(time.Duration(day) * 24 * time.Hour))
	return gt.Table("solo", fmt.Sprintf("%d:00", 12+2*(n/benchTables%benchSittings))).
		With("date", providers.Date(gt.Friday).AddDays(day), "guest_name", fmt.Sprint("Guest ", n))
}

func BenchmarkPreview(b *testing.B) {
	g, ada := benchGate(b), gt.Guest("ada")
	for n := 0; b.Loop(); n++ {
		p := g.Preview(ada, "create", nthTable(g, n))
		b.StopTimer()
		g.Commit(ada, p)
		b.StartTimer()
	}
}

func BenchmarkCommit(b *testing.B) {
	g, ada := benchGate(b), gt.Guest("ada")
	for n := 0; b.Loop(); n++ {
		b.StopTimer()
		p := g.Preview(ada, "create", nthTable(g, n))
		b.StartTimer()
		g.Commit(ada, p)
	}
}

// BenchmarkAvailability lists a day that is half booked.
func BenchmarkAvailability(b *testing.B) {
	g, ada := benchGate(b), gt.Guest("ada")
	for n := range benchTables * benchSittings / 2 {
		g.Do(ada, "create", nthTable(g, n))
	}
	for b.Loop() {
		_, slots, err := g.Catalog.Availability(b.Context(), ada.Actor(), providers.SlotQuery{VenueID: "house:solo", Date: gt.Friday, PartySize: 2}, nil, nil)
		if len(slots) == 0 {
			b.Fatal("no slots:", err)
		}
	}
}
