package e2e

import (
	"testing"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

func TestHTTPBooksInEveryRevision(t *testing.T) {
	t.Parallel()
	for _, sessions := range []string{"on", "off"} {
		t.Run("sessions "+sessions, func(t *testing.T) {
			t.Parallel()
			f := gt.NewFolder(t, gt.Solo)
			key, server := f.AddUser("ada"), f.ServeHTTP("BOOKGATE_HTTP_SESSIONS="+sessions)
			for _, revision := range gt.Revisions {
				for _, forms := range []bool{false, true} {
					client, approval := gt.Client{Revision: revision}, "chat"
					if forms {
						client.Form = gt.Yes
					}
					// Without a session, nothing remembers what an older client declared.
					if forms && (sessions == "on" || revision == modernRevision) {
						approval = "client"
					}
					s := server.Connect(client, key.Secret)
					commit := s.Call("preview_create_booking", gt.Table("solo", "19:00")).Commit()
					receipt := s.Call("create_booking", commit)
					gt.Equal(t, "the approval in "+revision, receipt.Get("approval"), approval)
					// A token belongs to the key, and not to a session.
					gt.Equal(t, "replayed", server.Connect(client, key.Secret).Call("create_booking", commit).Get("replayed"), "true")
					s.Do("cancel_booking", gt.Args{"booking_id": receipt.Get("booking.booking_id")})
				}
			}
			f.Run("audit", "verify")
		})
	}
}
