package resy

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/bookgate/bookgate/providers"
)

const (
	pageSize  = 100
	mostPages = 100  // against a list that never ends
	mostSeats = 1000 // keeps a fee times the party inside an int64
)

// period names one of the account's two lists.
type period string

const (
	upcoming period = "upcoming"
	past     period = "past"
)

type wirePage struct {
	Reservations []wireReservation `json:"reservations"`
	Venues       map[string]struct {
		Name string `json:"name"`
	} `json:"venues"`
	Metadata struct {
		Total *int `json:"total"`
	} `json:"metadata"`
}

// reservations reads whole lists afresh, and gives each row our id for it.
// Name upcoming first: a row that moves between the two is then in at least one.
func (s *session) reservations(ctx context.Context, periods ...period) ([]reservation, error) {
	var rows []reservation
	for _, p := range periods {
		more, err := s.pages(ctx, p)
		if err != nil {
			return nil, err
		}
		rows = merge(rows, more)
	}
	return s.identify(ctx, rows)
}

// pages reads every page of a list. A list is complete only if it has as many
// different rows as each of its pages said it would.
func (s *session) pages(ctx context.Context, p period) (rows []reservation, err error) {
	// Resy may count offsets from 0 or from 1. Taking it for 0 at worst repeats a
	// row, and only a page that brings nothing new shows that it is 1.
	origin, total := 0, -1
	for range mostPages {
		query := url.Values{"type": {string(p)}, "limit": {strconv.Itoa(pageSize)}}
		if len(rows) > 0 {
			query.Set("offset", strconv.Itoa(len(rows)+origin))
		}
		page, stated, err := s.page(ctx, query)
		if err != nil {
			return nil, err
		}
		if total >= 0 && stated != total {
			return nil, unreadable("the list of reservations changed while it was read")
		}
		had := len(rows)
		rows, total = merge(rows, page), stated
		if len(rows) == total {
			return rows, nil
		}
		if len(rows) == had {
			origin++
		}
		if len(rows) == 0 || len(rows) > total || origin > 1 {
			break
		}
	}
	return nil, unreadable(fmt.Sprintf("the list has %d of %d reservations", len(rows), total))
}

func (s *session) page(ctx context.Context, query url.Values) (rows []reservation, total int, err error) {
	var reply wirePage
	if err := s.get(ctx, "/3/user/reservations", query, &reply); err != nil {
		return nil, 0, err
	}
	if reply.Metadata.Total == nil || reply.Reservations == nil {
		return nil, 0, unreadable("the list of reservations is null, or has no total")
	}
	for _, row := range reply.Reservations {
		at, ok := parseWall(row.Day + " " + row.Time)
		if !ok || row.Number <= 0 || row.Venue.Number <= 0 || row.Seats <= 0 || row.Seats > mostSeats {
			return nil, 0, unreadable("a reservation has no id, venue, time or party size")
		}
		venueName := reply.Venues[strconv.FormatInt(row.Venue.Number, 10)].Name
		rows = append(rows, reservation{wireReservation: row, at: at, venueName: providers.CleanName(venueName)})
	}
	return rows, *reply.Metadata.Total, nil
}

// merge appends the rows that are not there yet.
func merge(rows, more []reservation) []reservation {
	for _, row := range more {
		if !slices.ContainsFunc(rows, func(r reservation) bool { return r.Number == row.Number }) {
			rows = append(rows, row)
		}
	}
	return rows
}
