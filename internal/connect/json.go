package connect

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
)

const jsonSpace = " \t\r\n"

// mergeJSON sets mcpServers.bookgate, the entry of both Claude clients.
func mergeJSON(doc []byte, s Server) ([]byte, error) {
	if len(bytes.Trim(doc, jsonSpace)) == 0 {
		doc = []byte("{}" + newline(doc))
	}
	if err := checkJSON(doc); err != nil {
		return nil, err
	}

	e := jsonEditor{doc: doc}
	if err := e.enterRoot(); err != nil {
		return nil, err
	}
	for _, key := range []string{"mcpServers", entryName} {
		if err := e.enter(key); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(e.members, func(m member) bool { return m.key == "url" }) {
		return nil, errRemote
	}
	for _, f := range s.fields() {
		if err := e.set(f); err != nil {
			return nil, err
		}
	}
	return e.doc, nil
}

func checkJSON(doc []byte) error {
	var syntax *json.SyntaxError
	if err := json.Unmarshal(doc, new(json.RawMessage)); errors.As(err, &syntax) {
		return brokenAt(lineAt(doc, max(0, int(syntax.Offset)-1)), "not valid JSON ("+syntax.Error()+")")
	}
	return nil
}

// jsonEditor is a cursor on one object of a valid JSON document.
type jsonEditor struct {
	doc     []byte
	step    string // one level of the document's indentation
	object  span
	members []member
}

type member struct {
	key   string
	lead  string // the space before the key
	value span
}

func (e *jsonEditor) enterRoot() error {
	start := len(e.doc) - len(bytes.TrimLeft(e.doc, jsonSpace))
	if err := e.open(start, "the file"); err != nil {
		return err
	}
	e.step = "  "
	if len(e.members) > 0 {
		if indent := indentAt(e.doc, e.members[0].value.start); indent != "" {
			e.step = indent
		}
	}
	return nil
}

// enter moves into the object under key, and makes one if it is missing or null.
func (e *jsonEditor) enter(key string) error {
	value, found, err := e.find(key)
	switch {
	case err != nil:
		return err
	case !found:
		value = e.add(key, "{}")
	case string(value.of(e.doc)) == "null":
		e.doc = value.replace(e.doc, "{}")
	}
	return e.open(value.start, key)
}

func (e *jsonEditor) set(f field) error {
	value, found, err := e.find(f.key)
	var current any
	switch {
	case err != nil:
		return err
	case !found:
		e.add(f.key, f.text)
	case json.Unmarshal(value.of(e.doc), &current) != nil || !reflect.DeepEqual(current, f.value):
		e.doc = value.replace(e.doc, f.text)
	}
	return e.open(e.object.start, entryName) // the members have moved
}

// open puts the cursor on the object at start, which an error calls name.
func (e *jsonEditor) open(start int, name string) error {
	decoder := json.NewDecoder(bytes.NewReader(e.doc[start:]))
	offset := func() int { return start + int(decoder.InputOffset()) }
	if first, err := decoder.Token(); err != nil || first != json.Delim('{') {
		return brokenAt(lineAt(e.doc, start), name+" must be an object, in { }")
	}
	e.members = nil
	for end := offset(); decoder.More(); end = offset() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		gap, _, _ := bytes.Cut(e.doc[end:], []byte(`"`))
		m := member{lead: string(gap[bytes.IndexByte(gap, ',')+1:]), value: span{offset() - len(value), offset()}}
		m.key, _ = key.(string) // a key is always a string
		e.members = append(e.members, m)
	}
	_, err := decoder.Token() // the closing brace
	e.object = span{start, offset()}
	return err
}

// find refuses a key that occurs twice, since readers differ on which one counts.
func (e *jsonEditor) find(key string) (value span, found bool, err error) {
	for _, m := range e.members {
		if m.key != key {
			continue
		}
		if found {
			return span{}, false, brokenAt(lineAt(e.doc, m.value.start), key+" occurs twice and must be merged into one")
		}
		value, found = m.value, true
	}
	return value, found, nil
}

// add appends a member, laid out like the one before it, and returns where its value is.
func (e *jsonEditor) add(key, text string) span {
	var place span
	var before, after string
	if len(e.members) > 0 {
		last := e.members[len(e.members)-1]
		place, before = span{last.value.end, last.value.end}, ","+last.lead
	} else {
		after = newline(e.doc) + indentAt(e.doc, e.object.start)
		place, before = span{e.object.start + 1, e.object.end - 1}, after+e.step
	}
	before += quote(key) + ": "
	e.doc = place.replace(e.doc, before+text+after)
	start := place.start + len(before)
	return span{start, start + len(text)}
}

// indentAt returns the indentation of the line that offset is on.
func indentAt(doc []byte, offset int) string {
	line := doc[bytes.LastIndexByte(doc[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}
