package connect

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	tomlServers = "mcp_servers"
	tomlHeader  = "[" + tomlServers + "." + entryName + "]"
)

var errTOMLForm = errors.New(tomlServers + " is written in a form that cannot be extended safely: " +
	"give each server a table of its own, such as " + tomlHeader + ", then try again")

// mergeTOML sets mcp_servers.bookgate, the entry of Codex.
func mergeTOML(doc []byte, s Server) ([]byte, error) {
	want, err := parseTOML(doc)
	if err != nil {
		return nil, err
	}
	entry, ok := tableAt(want, tomlServers, entryName)
	if !ok {
		return nil, errTOMLForm
	}
	if _, remote := entry["url"]; remote {
		return nil, errRemote
	}
	// Backwards, because each new key goes directly under the header.
	for _, f := range slices.Backward(s.fields()) {
		if !reflect.DeepEqual(entry[f.key], f.value) {
			entry[f.key] = f.value
			doc = setTOML(doc, f)
		}
	}
	// TOML can spell a table in many ways. Rather than foresee each one, check
	// that the edited text means what was intended and nothing else.
	if !means(doc, want) {
		return nil, errTOMLForm
	}
	return doc, nil
}

func parseTOML(doc []byte) (map[string]any, error) {
	root := map[string]any{}
	if err := toml.Unmarshal(doc, &root); err != nil {
		var syntax *toml.DecodeError
		if !errors.As(err, &syntax) {
			return nil, err
		}
		line, _ := syntax.Position()
		return nil, brokenAt(line, "not valid TOML ("+strings.TrimPrefix(err.Error(), "toml: ")+")")
	}
	return root, nil
}

// tableAt returns the table at path, making those that are missing. It fails
// where the path meets another kind of value.
func tableAt(table map[string]any, path ...string) (_ map[string]any, ok bool) {
	for _, key := range path {
		if table[key] == nil {
			table[key] = map[string]any{}
		}
		if table, ok = table[key].(map[string]any); !ok {
			return nil, false
		}
	}
	return table, true
}

// means reports whether doc decodes to want. It compares encodings, in which,
// unlike in Go, nan equals nan.
func means(doc []byte, want map[string]any) bool {
	var got map[string]any
	if toml.Unmarshal(doc, &got) != nil {
		return false
	}
	gotText, gotErr := toml.Marshal(got)
	wantText, wantErr := toml.Marshal(want)
	return gotErr == nil && wantErr == nil && bytes.Equal(gotText, wantText)
}

// setTOML replaces the field's value where it stands, or else adds the field
// under the entry's header, which it appends if there is none.
func setTOML(doc []byte, f field) []byte {
	entryPath := []string{tomlServers, entryName}
	fieldPath := []string{tomlServers, entryName, f.key}
	headerEnd := -1

	var parser unstable.Parser
	var table []string
	for parser.Reset(doc); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			if value, ok := findValue(doc, node, table, fieldPath); ok {
				return value.replace(doc, f.text)
			}
			continue
		}
		var keyEnd int
		if table, keyEnd = keyOf(node); slices.Equal(table, entryPath) {
			headerEnd = endOfLine(doc, keyEnd)
		}
	}

	nl := newline(doc)
	line := nl + f.key + " = " + f.text
	if headerEnd >= 0 {
		return insert(doc, headerEnd, line)
	}
	var gap string
	for len(doc) > 0 && !strings.HasSuffix(string(doc)+gap, nl+nl) {
		gap += nl
	}
	return insert(doc, len(doc), gap+tomlHeader+line+nl)
}

// findValue looks for the value at path in a key-value pair of the given table,
// and in the inline tables inside it.
func findValue(doc []byte, pair *unstable.Node, table, path []string) (span, bool) {
	key, keyEnd := keyOf(pair)
	key = slices.Concat(table, key)
	if slices.Equal(key, path) {
		start := len(doc) - len(bytes.TrimLeft(doc[keyEnd:], " \t="))
		return span{start, endOf(pair)}, true
	}
	if pair.Value().Kind == unstable.InlineTable {
		for inner := pair.Value().Children(); inner.Next(); {
			if value, ok := findValue(doc, inner.Node(), key, path); ok {
				return value, true
			}
		}
	}
	return span{}, false
}

// keyOf returns the parts of a header's or a pair's key, and the offset after it.
func keyOf(node *unstable.Node) (parts []string, end int) {
	for part := node.Key(); part.Next(); {
		parts, end = append(parts, string(part.Node().Data)), endOf(part.Node())
	}
	return parts, end
}

func endOf(node *unstable.Node) int { return int(node.Raw.Offset + node.Raw.Length) }

func endOfLine(doc []byte, from int) int {
	if i := bytes.IndexAny(doc[from:], "\r\n"); i >= 0 {
		return from + i
	}
	return len(doc)
}
