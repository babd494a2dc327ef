package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/resysim"
)

func TestHTTPKeepsUsersApart(t *testing.T) {
	t.Parallel()
	f, server, key := hosted(t)
	ada, bo := server.Connect(gt.Client{}, key.Secret), server.Connect(gt.Client{}, f.AddUser("bo").Secret)
	booked := ada.Call("preview_create_booking", gt.Table("solo", "19:00"))
	id := gt.Args{"booking_id": ada.Call("create_booking", booked.Commit()).Get("booking.booking_id")}
	open := ada.Call("preview_create_booking", gt.Table("solo", "13:00"))

	gt.Equal(t, "bookings", bo.Call("list_bookings", gt.Args{"status": "all"}).Get("bookings"), "[]")
	gt.Equal(t, "operations", len(bo.Call("get_operation", nil).List("operations")), 0)
	for _, tool := range []string{"get_booking", "preview_cancel_booking", "preview_delete_booking"} {
		bo.Refused("not_found", tool, id)
	}
	adasOtherKey := server.Connect(gt.Client{}, f.AddKey("ada", "full").Secret)
	for _, preview := range []gt.JSON{booked, open} {
		operation := gt.Args{"operation_id": preview.Get("operation_id")}
		bo.Refused("not_found", "get_operation", operation)
		bo.Refused("not_found", "discard_preview", operation)
		bo.Refused("token_invalid", "create_booking", preview.Commit())
		adasOtherKey.Refused("token_invalid", "create_booking", preview.Commit())
	}
	taken := bo.Refused("slot_taken", "preview_create_booking", gt.Table("solo", "19:00").With("guest_name", "Bo"))
	wantNoSecret(t, "a conflict", fmt.Sprint(taken), "Lovelace")

	ada.Call("create_booking", open.Commit())
	staff := server.Connect(gt.Client{}, f.AddUser("host", "--role", "staff").Secret)
	gt.Equal(t, "what staff see", len(staff.Call("list_bookings", nil).List("bookings")), 2)
}

func TestHTTPKeepsResyAccountsApart(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	sim := f.StartResy()
	server := f.ServeHTTP("BOOKGATE_PROVIDERS_RESY_API_KEY="+resysim.APIKey, "BOOKGATE_PROVIDERS_RESY_TOKEN="+sim.Token())
	ada := server.Connect(gt.Client{}, f.AddUser("ada").Secret)
	staff := server.Connect(gt.Client{}, f.AddUser("bo", "--role", "staff").Secret)
	f.SignIn(sim.Token(), "--user", "ada")

	// Ada's calls fill every cache first.
	slots := gt.Args{"venue_id": "resy:70001", "date": gt.Friday, "party_size": 2}
	id := gt.Args{"booking_id": ada.Do("create_booking", resyTable("19:00")).Get("booking.booking_id")}
	ada.Call("check_availability", slots)
	gt.Equal(t, "her bookings", len(ada.Call("list_bookings", nil).List("bookings")), 1)
	gt.Equal(t, "her account", resyStatus(ada).Get("first_name"), "Ada")

	// The token in the settings is the stdio user's alone.
	staff.Refused("sign_in_required", "check_availability", slots)
	f.SignIn(sim.OtherToken(), "--user", "bo")
	finds := sim.Calls("/4/find")
	staff.Call("check_availability", slots)
	gt.Equal(t, "searches under his own sign-in", sim.Calls("/4/find"), finds+1)
	gt.Equal(t, "his bookings", staff.Call("list_bookings", nil).Get("bookings"), "[]")
	gt.Equal(t, "his account is hers", resyStatus(staff).Get("first_name") == "Ada", false)
	staff.Refused("not_found", "get_booking", id)
}

func TestHTTPCutsOffAtOnce(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]func(gt.Key) []string{
		"revoking the key":   func(key gt.Key) []string { return []string{"keys", "revoke", key.ID} },
		"disabling the user": func(gt.Key) []string { return []string{"users", "disable", "ada"} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, server, key := hosted(t)
			replica, ada := f.ServeHTTP(), peerOf(t, server).as(key).inSession()
			bo := server.Connect(gt.Client{}, f.AddUser("bo").Secret)
			_, form := ada.openForm("19:00")
			bo.Refused("slot_taken", "preview_create_booking", gt.Table("solo", "19:00"))

			f.Run(command(key)...)
			ada.post(yesTo(form)).is("a yes to the open form", http.StatusUnauthorized)
			peerOf(t, replica).as(key).ping().is("a request at another process", http.StatusUnauthorized)
			gt.Contains(t, gt.Column(f.Lines("audit", "list"), "event"), "discarded")
			bo.Do("create_booking", gt.Table("solo", "19:00"))
			f.Run("audit", "verify")
		})
	}
}

func TestHTTPHidesContactsAndThePastWithoutTheProfile(t *testing.T) {
	t.Parallel()
	const phone, newPhone, email = "+1 212 555 0100", "+1 212 555 0199", "ada@example.com"
	f, server, key := hosted(t)
	trusted, plainKey := server.Connect(gt.Client{}, key.Secret), f.AddKey("ada", "full")
	plain := server.Connect(gt.Client{}, plainKey.Secret)
	book := func(at string) gt.JSON {
		return trusted.Do("create_booking", gt.Table("solo", at).With("guest_phone", phone, "guest_email", email))
	}
	lunch, _, dinner, _ := book("12:00"), book("14:00"), book("19:00"), book("21:00")
	id := gt.Args{"booking_id": dinner.Get("booking.booking_id")}
	change := trusted.Do("update_booking", id.With("guest_phone", newPhone))

	preview := plain.Call("preview_update_booking", id.With("party_size", 3))
	p, commit := peerOf(t, server).as(plainKey).modern(toolCall("update_booking", preview.Commit()))
	form := p.post(commit).message()
	gt.Equal(t, "the form", form.Get("result.resultType"), "input_required")
	seen := fmt.Sprint(preview, form, plain.Do("update_booking", id.With("party_size", 4)), plain.Call("list_bookings", nil),
		plain.Call("get_booking", id.With("history", true)), plain.Call("get_operation", nil),
		plain.Call("get_operation", gt.Args{"operation_id": change.Get("operation_id")}))
	wantNoSecret(t, "results without the profile", seen, phone, newPhone, email)
	gt.Contains(t, seen, "Ada Lovelace", "new phone number (hidden)")
	gt.Contains(t, fmt.Sprint(trusted.Call("get_booking", id.With("history", true))), "new phone number "+newPhone, email)

	f.SetClock(gt.Instant(t, dinner.Get("booking.starts_at")).Add(-time.Hour))
	past, fromLongAgo := gt.Args{"booking_id": lunch.Get("booking.booking_id")}, gt.Args{"from": "2020-01-01", "status": "all"}
	page := plain.Call("list_bookings", fromLongAgo.With("limit", 1))
	gt.Equal(t, "the first page", gt.Column(page.List("bookings"), "time")+" "+warnings(page), "19:00 past_hidden")
	page = plain.Call("list_bookings", fromLongAgo.With("cursor", page.Get("next_cursor")))
	gt.Equal(t, "the rest", gt.Column(page.List("bookings"), "time"), "21:00")
	plain.Refused("not_found", "get_booking", past)
	plain.Refused("not_found", "preview_delete_booking", past)
	plain.Refused("not_found", "get_operation", gt.Args{"operation_id": lunch.Get("operation_id")})
	wantNoSecret(t, "the operations", fmt.Sprint(plain.Call("get_operation", nil)), lunch.Get("operation_id"), lunch.Get("booking.confirmation_code"))
	gt.Equal(t, "with the profile", len(trusted.Call("list_bookings", fromLongAgo).List("bookings")), 4)

	f.Run("users", "set", "ada", "--role", "staff")
	gt.Equal(t, "as staff", plain.Call("get_booking", past).Get("booking.guest_phone"), phone)
}
