// Package preview is the first half of every write: it plans the write, takes
// the hold, stores the operation and signs its confirm token. It also declares
// the kinds of write, and the store that it shares with package commit.
//
// Invariants:
//   - A preview changes no booking.
//   - An operation's plan never changes once stored; the token signs it.
//   - An operation changes state only through [Move], with its audit entry, in one transaction.
//   - No provider is called inside a transaction.
//   - A hold that replaces another is taken first, and the old one released last,
//     so the slot is never free in between.
package preview
