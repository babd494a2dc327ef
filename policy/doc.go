// Package policy decides who may do what: tiers and their scopes, roles, limits,
// and the approval that a write needs. It does no I/O and reads no clock, so
// every decision follows from its arguments.
//
// Invariants:
//   - The zero Tier, Role and Mode allow the least.
//   - Nothing here ever lowers the approval that an operation needs.
package policy
