package venuefile

import (
	"fmt"
	"io"
	"strings"

	"github.com/bookgate/bookgate/providers"
)

// Read returns the venue that a file describes; name is what messages call the
// file. The error lists the file's mistakes in order, each on a line such as
//
//	juniper.yaml, line 7: seats: "2.7" is not a whole number from 1 to 100
//
// A mistake of encoding or syntax comes alone, as what follows it cannot be read.
func Read(name string, r io.Reader) (Venue, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return Venue{}, fmt.Errorf("read %s: %w", name, err)
	}
	found := &report{file: name}
	text, ok := decode(data, found)
	if !ok {
		return Venue{}, found
	}
	root, ok := parse(text, found)
	if !ok {
		return Venue{}, found
	}
	venue := readVenue(value{node: root, report: found})
	if len(found.mistakes) > 0 {
		return Venue{}, found
	}
	return venue, nil
}

func readVenue(file value) Venue {
	var v Venue
	file.fields("the venue",
		required("id", "juniper", scalar(&v.ID, parseID)),
		required("name", "Juniper Hall", verbatim(&v.Name, parseName)),
		required("time_zone", "America/New_York", scalar(&v.Zone, parseZone)),
		required("currency", "USD", scalar(&v.Currency, parseCurrency)),
		optional("cuisine", verbatim(&v.Cuisine, lineUpTo(providers.MaxName))),
		optional("address", verbatim(&v.Address, lineUpTo(maxAddress))),
		optional("phone", verbatim(&v.Phone, lineUpTo(providers.MaxName))),
		optional("website", verbatim(&v.Website, parseLink)),
		optional("menu_url", verbatim(&v.MenuURL, parseLink)),
		optional("description", verbatim(&v.Description, parseDescription)),
		required("tables", "[{name: T1, seats: 2}]", v.readTables),
		required("services", `[{name: Dinner, first_seating: "18:00", last_seating: "22:00", every: 15m, turn: 90m}]`, v.readServices),
		optional("cancellation", v.readCancellation), // after currency, which its fee is in
		unsupported("categories", "rooms are not supported by this version of bookgate; describe a restaurant, with tables and services"),
	)
	return v
}

func (v *Venue) readTables(list value) {
	lines := map[string]int{}    // of each table so far, by its name's key
	areas := map[string]string{} // the first spelling of each
	for _, item := range list.items(maxTables) {
		var t Table
		item.fields("this table",
			required("name", "T1", verbatim(&t.Name, parseName)),
			required("seats", "4", scalar(&t.Seats, wholeNumber(1, maxSeats))),
			optional("area", verbatim(&t.Area, lineUpTo(providers.MaxName))),
		)
		name, area := nameKey(t.Name), nameKey(t.Area)
		if line, taken := lines[name]; taken {
			item.fail("there is already a table named %s, on line %d; give each table its own name", providers.Quoted(t.Name), line)
		} else if t.Name != "" {
			lines[name] = item.node.Line
		}
		if _, known := areas[area]; !known {
			areas[area] = t.Area
		}
		t.Area = areas[area]
		v.Tables = append(v.Tables, t)
	}
}

// nameKey is equal for the names that [providers.SameName] calls the same. It
// saves folding both names again for every pair of tables.
func nameKey(name string) string { return strings.ReplaceAll(providers.Fold(name), " ", "") }

func (v *Venue) readCancellation(policy value) {
	c := &v.Cancellation
	given := policy.fields("cancellation",
		optional("free_until", scalar(&c.FreeUntil, durationWithin(0, maxNotice))),
		optional("fee_per_guest", scalar(&c.FeePerGuest, amountIn(v.Currency))),
	)
	if _, ok := given["free_until"]; !ok && c.FeePerGuest > 0 {
		given["fee_per_guest"].fail("a fee needs free_until, to say how long before the seating it begins; add one such as free_until: 24h, or 0h")
	}
}
