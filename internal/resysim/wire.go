package resysim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// object is a JSON object. Replies are spelled out as literals so that each
// reads like the capture it imitates, and so that a switch can rename a field.
type object = map[string]any

// answer is a route's decision. A write changes nothing until its effect is
// run, which lets a fault send a true-looking reply for a write that was dropped.
type answer struct {
	status int
	body   object
	effect func() // nil for a read or a refusal
}

func success(body object) answer { return answer{status: http.StatusOK, body: body} }

// statusSessionRejected is Resy's own status for any bad credential.
const statusSessionRejected = 419

func statusText(status int) string {
	if status == statusSessionRejected {
		return "Unauthorized"
	}
	return http.StatusText(status)
}

// refuse answers with the usual error body. Messages other than "Unauthorized" are invented.
func refuse(status int, message string) answer {
	return answer{status: status, body: object{"status": status, "code": nil, "message": message, "data": object{}}}
}

func unauthorized() answer { return refuse(statusSessionRejected, statusText(statusSessionRejected)) }

// invalid refuses a malformed request. The status is invented.
func invalid(what string) answer { return refuse(http.StatusBadRequest, "Invalid "+what) }

func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err) // replies hold only strings, finite numbers, lists and objects
	}
	return encoded
}

func bit(on bool) int {
	if on {
		return 1
	}
	return 0
}

// orNull encodes a zero value as null.
func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// utc encodes a cut-off or an expiry, the only times that are not the venue's.
func utc(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format(time.RFC3339)
}

func dollars(amount float64) string { return fmt.Sprintf("$%.2f", amount) }
