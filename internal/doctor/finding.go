package doctor

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bookgate/bookgate/providers"
)

// Status is how a check ended.
type Status string

// The statuses.
const (
	OK   Status = "ok"
	Warn Status = "warn" // it works, or is not set up yet, and needs attention
	Fail Status = "fail"
	Skip Status = "skip" // there was nothing to check, or an earlier check failed
)

// Finding is the result of one check.
type Finding struct {
	Check   string `json:"check"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Next    string `json:"next,omitempty"`
}

func found(status Status, format string, args ...any) Finding {
	return Finding{Status: status, Message: fmt.Sprintf(format, args...)}
}

func (f Finding) then(format string, args ...any) Finding {
	f.Next = fmt.Sprintf(format, args...)
	return f
}

// failure words an error that is written for people: a refusal, or a sentence
// followed by its remedy. next serves an error that brings none.
func failure(err error, next string) Finding {
	if refusal, ok := errors.AsType[*providers.Error](err); ok {
		return Finding{Status: Fail, Message: refusal.Message, Next: refusal.Next}
	}
	message, remedy, hasRemedy := strings.Cut(oneLine(err), ". ")
	if hasRemedy {
		next = remedy + "."
	}
	return Finding{Status: Fail, Message: capitalised(message) + ".", Next: next}
}

func capitalised(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }
