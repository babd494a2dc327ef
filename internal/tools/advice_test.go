package tools

import (
	"testing"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

func TestAdviceIsRewordedOnlyForAHostedUser(t *testing.T) {
	const page = "https://book.example.com/account"
	hosted, local := &request{Server: &Server{publicURL: "https://book.example.com"}}, &request{Server: &Server{}}
	for _, c := range []struct{ text, want string }{
		{"Ask the person to run `bookgate login resy` in a terminal, then repeat this call.", "Ask the person to sign in at " + page + " (never in chat), then repeat this call."},
		{"Run `bookgate login resy` to renew it.", "The person can sign in at " + page + " (never in chat) to renew it."},
		{"Run `bookgate login resy` with the key from your own browser; docs/resy.md says where to find it.", "The person can sign in at " + page + " (never in chat)."},
		{"The person can run `bookgate operations settle op_1`.", "The person can settle it at " + page + "."},
	} {
		gt.Equal(t, "hosted", hosted.advice(c.text), c.want)
		gt.Equal(t, "on stdio", local.advice(c.text), c.text)
	}
}
