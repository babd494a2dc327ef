package providers

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
)

// maxAmountDigits keeps an amount times any party size far inside an int64.
const maxAmountDigits = 14

// Money is an exact amount in a currency's minor units, such as cents.
type Money struct {
	Minor    int64  `json:"minor"`
	Currency string `json:"currency"` // ISO 4217
}

// ParseMoney reads a plain decimal such as "25" or "12.50". It refuses a
// negative amount, and one finer than the currency's smallest unit.
func ParseMoney(amount, code string) (Money, error) {
	digits, ok := currency.GetDigits(code)
	if !ok || code == "" {
		return Money{}, fmt.Errorf("%s is not a currency code such as USD or EUR", Quoted(code))
	}
	whole, fraction, _ := strings.Cut(amount, ".")
	if whole == "" || strings.Trim(whole+fraction, "0123456789") != "" {
		return Money{}, fmt.Errorf("%s is not an amount such as 25 or 12.50", Quoted(amount))
	}
	fraction = strings.TrimRight(fraction, "0")
	if len(fraction) > int(digits) {
		return Money{}, fmt.Errorf("%s has too many decimals: %s has %d", Quoted(amount), code, digits)
	}
	units := whole + fraction + strings.Repeat("0", int(digits)-len(fraction))
	minor, err := strconv.ParseInt(units, 10, 64)
	if err != nil || len(strings.TrimLeft(units, "0")) > maxAmountDigits {
		return Money{}, fmt.Errorf("%s is too large an amount", Quoted(amount))
	}
	return Money{Minor: minor, Currency: code}, nil
}

// Times returns m multiplied by n.
func (m Money) Times(n int) Money { return Money{Minor: m.Minor * int64(n), Currency: m.Currency} }

// Amount returns the decimal with the currency's usual digits, such as "25.00".
func (m Money) Amount() string {
	amount, err := currency.NewAmountFromInt64(m.Minor, m.Currency)
	if err != nil {
		return strconv.FormatInt(m.Minor, 10)
	}
	return amount.Number()
}

// String returns the amount and its currency, such as "25.00 USD". A nil
// amount is one that the provider did not state.
func (m *Money) String() string {
	if m == nil {
		return "unknown"
	}
	return m.Amount() + " " + m.Currency
}

// IsZero reports whether m is known to be nothing.
func (m *Money) IsZero() bool { return m != nil && m.Minor == 0 }
