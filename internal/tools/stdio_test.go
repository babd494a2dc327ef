package tools

import (
	"encoding/json"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
)

// FuzzOutline holds the streaming search for an id to what a whole parse finds.
func FuzzOutline(f *testing.F) {
	for _, message := range []string{
		`{"id":7,"method":"m"}`,
		`{ "method" : "m", "params" : {"id": 1, "a": [{"id": 2}, "]}"]}, "id" : "a \"b\" \\" }`,
		`{"params":"\\","method":"m","id":7}`,
		`{"method":"m","params":{"id":7}}`,
		`{"id":7,"result":{"method":"m"}}`,
	} {
		f.Add(message, uint8(3))
	}
	f.Fuzz(func(t *testing.T, message string, split uint8) {
		var whole struct {
			ID     mcp.RequestId
			Method string
		}
		if len(message) > 1000 || json.Unmarshal([]byte(message), &whole) != nil {
			return // a long string is dropped on purpose
		}
		if whole.Method == "" {
			whole.ID = mcp.RequestId{}
		}
		var o outline
		at := min(int(split), len(message))
		o.add([]byte(message[:at]))
		o.add([]byte(message[at:]))
		if got := o.id(); got.String() != whole.ID.String() {
			t.Errorf("the id of %s is %s, want %s", message, got, whole.ID)
		}
	})
}
