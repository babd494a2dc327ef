// Package providers is the vocabulary that all of bookgate shares (venue, slot,
// terms, money, booking, coded error) and the contract that a booking back end
// implements. It imports no other package of the project; each back end lives
// in a folder below it.
//
// Invariants:
//   - An amount that a provider does not state is nil, never zero.
//   - A date and a wall time are the venue's; an instant carries the venue's offset.
//   - A provider never answers with another time, option or venue than was asked for.
//   - A failed write is not sent, rejected or maybe applied, and the last unless marked.
package providers
