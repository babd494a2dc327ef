package providers_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/providers"
)

// shown returns a parsed value as text, or "refused".
func shown(v any, err error) string {
	if err != nil {
		return "refused"
	}
	return fmt.Sprint(v)
}

func TestParseMoney(t *testing.T) {
	for in, want := range map[string]string{
		"25 USD": "25.00 USD", "12.5 EUR": "12.50 EUR", "0.07 USD": "0.07 USD", "8000.0 JPY": "8000 JPY", "1.234 KWD": "1.234 KWD",
		"0.5 JPY": "refused", "1.005 USD": "refused", "-1 USD": "refused", "1e3 USD": "refused", "1,5 EUR": "refused",
		"1.2.3 USD": "refused", "5 XYZ": "refused", "5 ": "refused", " USD": "refused", "99999999999999999999 USD": "refused",
	} {
		amount, code, _ := strings.Cut(in, " ")
		m, err := providers.ParseMoney(amount, code)
		gt.Equal(t, in, shown(&m, err), want)
	}
}

func TestParseDate(t *testing.T) {
	for in, want := range map[string]string{
		"2027-03-12": "2027-03-12", "2027-3-5": "2027-03-05", "2027/03/05": "2027-03-05", "2028-02-29": "2028-02-29",
		"2027-02-29": "refused", "03/04/2027": "refused", "tomorrow": "refused", "0027-03-12": "refused", "2027-03-12T19:00": "refused",
	} {
		gt.Equal(t, in, shown(providers.ParseDate(in)), want)
	}
}

func TestParseWallTime(t *testing.T) {
	for in, want := range map[string]string{
		"19:30": "19:30", "7:30 pm": "19:30", "7:30\u202fPM": "19:30", "7pm": "19:00", "7 p.m.": "19:00", "12 am": "00:00", "12:15 pm": "12:15",
		"19:30:00": "19:30", "19.30": "19:30", "01:30-04:00": "01:30-04:00",
		"7": "refused", "24:00": "refused", "19:60": "refused", "13 pm": "refused", "0 am": "refused", "19:30:15": "refused", "19:30Z": "refused",
	} {
		gt.Equal(t, in, shown(providers.ParseWallTime(in)), want)
	}
}

func TestWallTimesAtClockChanges(t *testing.T) {
	for _, c := range []struct{ zone, date, at, want string }{
		{"America/New_York", "2027-03-14", "02:30", ""},
		{"America/New_York", "2027-03-14", "03:00", "07:00"},
		{"America/New_York", "2027-11-07", "01:30", "05:30 06:30"},
		{"America/New_York", "2027-11-07", "01:30-05:00", "06:30"},
		{"America/New_York", "2027-11-07", "19:00-04:00", ""},
		{"Australia/Lord_Howe", "2027-04-04", "01:45", "14:45 15:15"}, // a change of half an hour
		{"America/Santiago", "2027-09-05", "00:00", ""},               // a day with no midnight
		{"Pacific/Kiritimati", "2027-03-12", "19:00", "05:00"},
	} {
		at, err := providers.ParseWallTime(c.at)
		gt.Must(t, err)
		var utc []string
		for _, instant := range at.On(providers.Date(c.date), providers.Zone(c.zone)) {
			utc = append(utc, instant.UTC().Format("15:04"))
			back := providers.WallTimeOf(instant, providers.Zone(c.zone)).On(providers.Date(c.date), providers.Zone(c.zone))
			if len(back) != 1 || !back[0].Equal(instant) {
				t.Errorf("%v: the wall time of %v reads back as %v", c, instant, back)
			}
		}
		gt.Equal(t, fmt.Sprint(c), strings.Join(utc, " "), c.want)
	}
}

func TestSameName(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"José  Núñez", "jose nunez"}: true, {"Mary Ann", "MARYANN"}: true, {"Søren O’Neil", "Soren O'Neil"}: true,
		{"Strauß", "STRAUSS"}: true, {"Ａｄａ", "Ada"}: true, {"A\u200bda", "Ada"}: true,
		{"Maria", "Mario"}: false, {"राम", "रमा"}: false, {"田中", "中田"}: false,
	} {
		gt.Equal(t, fmt.Sprint(pair), providers.SameName(pair[0], pair[1]), want)
	}
}

func TestCleaning(t *testing.T) {
	gt.Equal(t, "text", providers.CleanText("a\x1b[2J\u202eb\U000e0041\r\nc\u200dd\x00"), "a[2Jb\nc\u200dd")
	gt.Equal(t, "line", providers.CleanLine(" a\n\tb\u2028c "), "a b c")
	gt.Equal(t, "name", providers.CleanName(strings.Repeat("é", 101)), strings.Repeat("é", 99)+"…")
}

func TestFeeAt(t *testing.T) {
	fee, deadline := &providers.Money{Minor: 5000, Currency: "USD"}, gt.Start
	terms := providers.Terms{CancellationFee: fee, FreeUntil: &deadline}
	gt.Equal(t, "just before", terms.FeeAt(deadline.Add(-time.Second)).String(), "0.00 USD")
	gt.Equal(t, "at the deadline", terms.FeeAt(deadline).String(), "50.00 USD")
	gt.Equal(t, "with no deadline", providers.Terms{CancellationFee: fee}.FeeAt(deadline).String(), "unknown")
	gt.Equal(t, "with no fee stated", providers.Terms{FreeUntil: &deadline}.FeeAt(deadline.Add(-time.Hour)).String(), "unknown")
}

func TestEveryTermIsInTheDigest(t *testing.T) {
	zero := &providers.Money{Currency: "USD"}
	seen := map[string]bool{}
	for _, terms := range []providers.Terms{
		{}, {Total: zero}, {DueNow: zero}, {CancellationFee: zero}, {Total: &providers.Money{Currency: "EUR"}},
		{FreeUntil: &gt.Start}, {CardLast4: "4242"}, {Policy: "4242"},
	} {
		gt.Equal(t, fmt.Sprintf("%+v has another's digest", terms), seen[terms.Digest()], false)
		seen[terms.Digest()] = true
	}
	elsewhere := providers.Zone("Asia/Tokyo").In(gt.Start)
	gt.Equal(t, "the same instant in another zone is known", seen[providers.Terms{FreeUntil: &elsewhere}.Digest()], true)
}

func TestAnErrorThatIsNoRefusalStaysHidden(t *testing.T) {
	refusal := providers.AsError(providers.NotSent(errors.New("dial secret.internal")))
	gt.Equal(t, "code", refusal.Code, providers.Internal)
	gt.Equal(t, "it shows the cause", strings.Contains(refusal.Error(), "secret"), false)
}
