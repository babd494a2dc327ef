package connect

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2"
)

// ErrNoEntry is the error of [Client.Read] for a client that does not know bookgate.
var ErrNoEntry = errors.New("there is no " + entryName + " entry")

// Entry is what a client's file says about bookgate.
type Entry struct {
	Command string            `json:"command" toml:"command"`
	Args    []string          `json:"args" toml:"args"`
	Env     map[string]string `json:"env" toml:"env"` // may hold secrets
	URL     string            `json:"url" toml:"url"` // instead of the others, for a remote server
}

var errEntryShape = errors.New("its " + entryName + " entry needs text for command, a list of texts for args and only texts in env: " +
	"correct it, then try again")

// Read returns the entry in the client's file at path, or [ErrNoEntry].
func (c Client) Read(path string) (Entry, error) {
	f, err := readFile(path)
	if err != nil {
		return Entry{}, fmt.Errorf("cannot read %s: %w", path, err)
	}
	doc := bytes.TrimPrefix(f.data, []byte("\ufeff"))
	if len(bytes.TrimSpace(doc)) == 0 {
		return Entry{}, ErrNoEntry
	}
	entry, err := c.decode(doc)
	switch {
	case err != nil:
		return Entry{}, fmt.Errorf("cannot read %s: %w", path, err)
	case entry == nil:
		return Entry{}, ErrNoEntry
	}
	return *entry, nil
}

// jsonEntry returns the entry of both Claude clients, or nil. Other servers'
// entries are not decoded, so that their shape does not matter.
func jsonEntry(doc []byte) (*Entry, error) {
	if err := checkJSON(doc); err != nil {
		return nil, err
	}
	var file struct {
		Servers struct {
			Ours *Entry `json:"bookgate"`
		} `json:"mcpServers"`
	}
	if json.Unmarshal(doc, &file) != nil {
		return nil, errEntryShape
	}
	return file.Servers.Ours, nil
}

// tomlEntry is jsonEntry for Codex.
func tomlEntry(doc []byte) (*Entry, error) {
	if _, err := parseTOML(doc); err != nil {
		return nil, err
	}
	var file struct {
		Servers struct {
			Ours *Entry `toml:"bookgate"`
		} `toml:"mcp_servers"`
	}
	if toml.Unmarshal(doc, &file) != nil {
		return nil, errEntryShape
	}
	return file.Servers.Ours, nil
}
