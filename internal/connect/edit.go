package connect

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// errRemote refuses to give a command to an entry with a URL, which would then be neither kind.
var errRemote = errors.New("its " + entryName + " entry has a url, so it is a remote server: rename or remove that entry, then try again")

// field is a key of the entry that this package owns.
type field struct {
	key   string
	value any    // as a decoder returns it, for comparing with what a file has
	text  string // as JSON and TOML write it
}

func (s Server) fields() []field {
	// Neither format can hold invalid UTF-8, so quote writes U+FFFD for it, as this does.
	written := func(word string) string { return string([]rune(word)) }
	args := make([]any, len(s.Args))
	for i, arg := range s.Args {
		args[i] = written(arg)
	}
	return []field{{"command", written(s.Command), quote(s.Command)}, {"args", args, quoteList(s.Args)}}
}

// span is the bytes of a document from start up to end.
type span struct{ start, end int }

func (s span) of(doc []byte) []byte { return doc[s.start:s.end] }

// replace returns a copy of doc with text in place of the span.
func (s span) replace(doc []byte, text string) []byte {
	return slices.Concat(doc[:s.start], []byte(text), doc[s.end:])
}

func insert(doc []byte, at int, text string) []byte { return span{at, at}.replace(doc, text) }

// newline returns the line ending that doc uses.
func newline(doc []byte) string {
	if bytes.Contains(doc, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func lineAt(doc []byte, offset int) int { return 1 + bytes.Count(doc[:offset], []byte("\n")) }

func brokenAt(line int, problem string) error {
	return fmt.Errorf("line %d: %s: correct that line, then try again", line, problem)
}
