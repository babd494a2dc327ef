package connect

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// Result says what [Client.Write] did.
type Result struct {
	Path    string // the file, as it was named
	Backup  string // a copy of what it held before; empty if it is new or unchanged
	Changed bool
}

// Write merges the entry into the client's file at path, which it creates if
// need be. Of an existing entry it replaces only command and args. After an
// error the file is as it was.
func (c Client) Write(path string, s Server) (Result, error) {
	result, err := c.write(path, s)
	if err != nil {
		return Result{}, fmt.Errorf("%s was not changed: %w", path, err)
	}
	return result, nil
}

func (c Client) write(path string, s Server) (Result, error) {
	for _, word := range append([]string{s.Command}, s.Args...) {
		if !utf8.ValidString(word) {
			return Result{}, fmt.Errorf("it cannot hold %q, which is not UTF-8: use another name", word)
		}
	}
	old, err := readFile(path)
	if err != nil {
		return Result{}, err
	}
	doc := bytes.TrimPrefix(old.data, []byte("\ufeff"))
	bom := old.data[:len(old.data)-len(doc)]
	if !utf8.Valid(doc) || bytes.Contains(doc, []byte{0}) {
		return Result{}, errors.New("it is not UTF-8 text: save it as UTF-8, then try again")
	}
	merged, err := c.merge(doc, s)
	if err != nil {
		return Result{}, err
	}
	if bytes.Equal(merged, doc) {
		return Result{Path: path}, nil
	}
	backup, err := old.replace(slices.Concat(bom, merged))
	return Result{Path: path, Backup: backup, Changed: true}, err
}
