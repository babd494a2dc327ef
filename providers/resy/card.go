package resy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bookgate/bookgate/providers"
)

const addCard = "Ask the person to add or check a card on resy.com and then preview again, or to book by hand."

type wireCard struct {
	ID      int64 `json:"id"`
	Default flag  `json:"is_default"`
	// The last digits go by three names.
	Display  string `json:"display"`
	Last4    string `json:"last_4"`
	LastFour string `json:"last_four"`
}

// last4 returns "" if the card does not show four digits.
func (c wireCard) last4() string {
	shown := cmp.Or(c.Display, c.Last4, c.LastFour)
	if len(shown) < 4 || strings.Trim(shown[len(shown)-4:], "0123456789") != "" {
		return ""
	}
	return shown[len(shown)-4:]
}

// usable returns the cards that can be both named to Resy and shown to the person.
func usable(cards []wireCard) []wireCard {
	return only(cards, func(c wireCard) bool { return c.ID > 0 && c.last4() != "" })
}

// chooseCard returns the card that ends in last4, or without that the default one.
func chooseCard(all []wireCard, defaultID int64, last4 string) (wireCard, error) {
	cards := usable(all)
	switch {
	case len(all) == 0:
		return wireCard{}, providers.Refuse(providers.PaymentRequired, "This table needs a card, and the Resy account has none.").Then(addCard)
	case len(cards) < len(all):
		return wireCard{}, unreadable("a card has no id or no last digits")
	case last4 != "":
		return cardEnding(cards, last4)
	}
	i := slices.IndexFunc(cards, func(c wireCard) bool { return c.Default == yes })
	if i < 0 {
		i = slices.IndexFunc(cards, func(c wireCard) bool { return c.ID == defaultID || len(cards) == 1 })
	}
	if i < 0 {
		return wireCard{}, providers.Refuse(providers.Ambiguous, "This table needs a card, and the Resy account has no default one. Its cards end in %s.", endings(cards)).
			Then("Ask the person which to use, and give its last 4 digits as payment_method.")
	}
	return cards[i], nil
}

func cardEnding(cards []wireCard, last4 string) (wireCard, error) {
	switch named := only(cards, func(c wireCard) bool { return c.last4() == last4 }); len(named) {
	case 0:
		return wireCard{}, providers.Refuse(providers.PaymentRequired, "The Resy account has no card ending in %s. Its cards end in %s.",
			providers.Quoted(last4), endings(cards)).Then("Ask the person which of these to use, or to add the card on resy.com.")
	case 1:
		return named[0], nil
	}
	return wireCard{}, providers.Refuse(providers.Ambiguous, "More than one card of the Resy account ends in %s.", last4).
		Then("Ask the person to make the right one their default on resy.com, then preview without payment_method.")
}

func endings(cards []wireCard) string {
	digits := make([]string, len(cards))
	for i, c := range cards {
		digits[i] = c.last4()
	}
	return strings.Join(digits, ", ")
}

// only returns the items to keep, and leaves the list, which may be cached, as it is.
func only[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}
