// Package connect tells an MCP client how to start bookgate: it finds the
// client's configuration file, and prints, merges in or reads the bookgate entry.
//
// The file belongs to the person and to another program, so it is edited as
// text and never decoded and encoded again.
//
// Invariants:
//   - Only the entry's command and args change. Every other byte stays.
//   - A file that is broken, or cannot be merged safely, is left untouched.
//   - A file is replaced in one step, after a backup that overwrites no other.
package connect
