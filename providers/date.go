package providers

import (
	"fmt"
	"strings"
	"time"
)

// Date is a day on a venue's calendar, as YYYY-MM-DD. Dates order as strings
// do, and "" is no date.
type Date string

// ParseDate reads a date that begins with its year. It refuses the other
// orders, since 03/04 is March in one country and April in the next.
func ParseDate(s string) (Date, error) {
	for _, layout := range []string{"2006-1-2", "2006/1/2"} {
		if t, err := time.Parse(layout, strings.TrimSpace(s)); err == nil && t.Year() >= 1970 && t.Year() < 3000 {
			return DateOf(t), nil
		}
	}
	return "", fmt.Errorf("%s is not a calendar date written as YYYY-MM-DD", Quoted(s))
}

// DateOf returns the date of t in t's own location.
func DateOf(t time.Time) Date { return Date(t.Format(time.DateOnly)) }

// UnmarshalText reads what [ParseDate] does.
func (d *Date) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDate(string(text))
	return err
}

// UTC returns the instant at which the date begins in UTC.
func (d Date) UTC() time.Time {
	t, _ := time.Parse(time.DateOnly, string(d)) // a Date is well formed, or empty and so the zero time
	return t
}

// AddDays returns the date n days later.
func (d Date) AddDays(n int) Date { return DateOf(d.UTC().AddDate(0, 0, n)) }

// Weekday returns the day of the week.
func (d Date) Weekday() time.Weekday { return d.UTC().Weekday() }

// Long returns the date as a person reads it: "Friday 12 March 2027".
func (d Date) Long() string { return d.UTC().Format("Monday 2 January 2006") }

// ParseWeekday reads an English day name, or three or more of its first letters.
func ParseWeekday(s string) (time.Weekday, error) {
	if name := strings.ToLower(strings.Trim(s, " .")); len(name) >= 3 {
		for day := time.Sunday; day <= time.Saturday; day++ {
			if strings.HasPrefix(strings.ToLower(day.String()), name) {
				return day, nil
			}
		}
	}
	return 0, fmt.Errorf("%s is not a day of the week such as friday or fri", Quoted(s))
}
