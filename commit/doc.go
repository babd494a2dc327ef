// Package commit is the second half of every write: it checks the token and the
// approval, claims the operation, applies it, records the outcome, and settles
// the operations whose outcome nobody saw.
//
// Invariants:
//   - A commit takes no booking details. It runs the stored plan, and only while
//     a fresh one says the same.
//   - The claim is durable before the write is sent, and each claim sends once.
//   - Once an attempt may have applied, only the provider's evidence settles it.
//   - A repeated commit gets the first outcome, from any process, at any time.
package commit
