package connect

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The JSON editor has no check of its own result, so a decoder judges it here.
func FuzzMergeJSON(f *testing.F) {
	f.Add([]byte(freshJSON))
	f.Add([]byte(`{"a": [1e999, "\""] ,"mcpServers":{"b":{},"bookgate":{"args":null,"env":{}}}}`))
	f.Fuzz(func(t *testing.T, doc []byte) {
		merged, err := mergeJSON(doc, server)
		if err != nil {
			return
		}
		want := decodeJSON(doc)
		entry, _ := tableAt(want, "mcpServers", entryName)
		entry["command"], entry["args"] = "/bin/bookgate", []any{"serve", "--demo"}
		if diff := cmp.Diff(want, decodeJSON(merged)); diff != "" || !json.Valid(merged) {
			t.Errorf("%q became %q (-want +got):\n%s", doc, merged, diff)
		}
	})
}

func FuzzMergeTOML(f *testing.F) {
	f.Add([]byte(freshTOML))
	f.Add([]byte("# a\n[mcp_servers]\nbookgate = { command = 'x', args = [] }\n[[b]]\nc.d = 1"))
	f.Fuzz(func(t *testing.T, doc []byte) {
		merged, err := mergeTOML(doc, server)
		if err != nil {
			return
		}
		if again, err := mergeTOML(merged, server); err != nil || !bytes.Equal(again, merged) {
			t.Errorf("%q became %q, and then %q, %v", doc, merged, again, err)
		}
	})
}

// decodeJSON keeps numbers as written, and reads a blank document as an empty object.
func decodeJSON(doc []byte) map[string]any {
	object := map[string]any{}
	decoder := json.NewDecoder(bytes.NewReader(doc))
	decoder.UseNumber()
	_ = decoder.Decode(&object)
	return object
}
