package resy_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bookgate/bookgate/internal/resysim"
	"github.com/bookgate/bookgate/providers"
	"github.com/bookgate/bookgate/providers/resy"
)

const mutationSeed = 20270312

// mutant is a reply with one field dropped, nulled or given another type.
type mutant struct {
	name string
	body []byte
}

// mutants returns three for every field of a reply. In a list, the first item stands for all.
func mutants(t *testing.T, reply []byte, random *rand.Rand) (all []mutant) {
	var root any
	decoder := json.NewDecoder(bytes.NewReader(reply))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil {
		t.Fatal(err)
	}
	emit := func(name string) {
		body, err := json.Marshal(root)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, mutant{name, body})
	}
	var walk func(path string, node any)
	walk = func(path string, node any) {
		if list, ok := node.([]any); ok && len(list) > 0 {
			walk(path, list[0])
		}
		object, _ := node.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(object)) {
			value, field := object[key], strings.TrimPrefix(path+"."+key, ".")
			others := slices.DeleteFunc([]any{"", "x", json.Number("0"), json.Number("-1.5"), false, []any{}, map[string]any{}},
				func(other any) bool { return fmt.Sprintf("%T", other) == fmt.Sprintf("%T", value) })
			delete(object, key)
			emit("drop " + field)
			object[key] = nil
			emit("null " + field)
			object[key] = others[random.IntN(len(others))]
			emit(fmt.Sprintf("retype %s to %#v", field, object[key]))
			object[key] = value
			walk(field, value)
		}
	}
	walk("", root)
	return all
}

// tapped returns a fixture whose replies on one path pass through edit.
func tapped(t *testing.T, path string, edit func([]byte) []byte) *fixture {
	return setup(t, func(cfg *resy.Config) {
		sim, err := url.Parse(cfg.BaseURL)
		if err != nil {
			t.Fatal(err)
		}
		proxy := httputil.NewSingleHostReverseProxy(sim)
		transport := &http.Transport{}
		proxy.Transport = transport
		proxy.ModifyResponse = func(resp *http.Response) error {
			if resp.Request.URL.Path != path {
				return nil
			}
			defer resp.Body.Close()
			body, err := io.ReadAll(resp.Body)
			body = edit(body)
			resp.Body = io.NopCloser(bytes.NewReader(body))
			resp.Header.Set("Content-Length", strconv.Itoa(len(body)))
			return err
		}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			// Streamed, the body can still be in use when the answer begins, and net/http then drops the connection.
			body, _ := io.ReadAll(r.Body) // a short one fails its request
			r.Body = io.NopCloser(bytes.NewReader(body))
			proxy.ServeHTTP(w, r)
		}))
		t.Cleanup(transport.CloseIdleConnections)
		t.Cleanup(server.Close)
		cfg.BaseURL = server.URL
	})
}

// TestMutatedReplies breaks every field of every reply in turn. The truth is
// always a table with a fee, so a zero fee or an empty list is made up.
func TestMutatedReplies(t *testing.T) {
	t.Parallel()
	type probe struct {
		path string
		// call makes a call, and reports what it made up if it succeeded.
		call func(f *fixture, mutation string) (madeUp bool, err error)
	}
	quote := func(f *fixture, _ string) (bool, error) {
		q, err := f.Quote(f.ctx, ada, request(juniper, friday, "18:00"))
		return q.Slot.Terms.CancellationFee.IsZero() || q.Slot.Time().String() != "18:00" || q.Slot.Terms.CardLast4 != "4242", err
	}
	each(t, map[string]probe{
		"profile": {profilePath, func(f *fixture, _ string) (bool, error) {
			account, err := f.Account(f.ctx, ada)
			return account.ID == "" || account.Holder.Name == "", err
		}},
		"search": {searchPath, func(f *fixture, _ string) (bool, error) {
			found, err := f.Search(f.ctx, ada, providers.VenueQuery{Text: "italian"})
			return len(found) != 1 || found[0].ID != juniper, err
		}},
		"venue": {venuePath, quote},
		"slots": {findPath, func(f *fixture, _ string) (bool, error) {
			slots, err := f.Availability(f.ctx, ada, day(juniper, friday))
			return len(slots) != 6 || slots[0].Terms.CancellationFee.IsZero(), err
		}},
		"quoted slot": {findPath, quote},
		"terms":       {detailsPath, quote},
		"list": {listPath, func(f *fixture, mutation string) (bool, error) {
			if len(f.sim.Reservations()) == 0 {
				f.sim.BookElsewhere(resysim.JuniperHall, friday, "19:00", 2)
			}
			list, err := f.List(f.ctx, ada, providers.BookingQuery{Statuses: providers.LiveStatuses()})
			stated := mutation == "null reservations.cancellation.fee" // how Resy says that there is none
			return len(list) != 1 || !stated && (list[0].Cancelling.Fee.IsZero() || list[0].Terms.CancellationFee.IsZero()), err
		}},
		"book": {bookPath, func(f *fixture, mutation string) (bool, error) {
			f.sim.FailAlways(bookPath, resysim.Fault{})
			_, err := f.Create(f.ctx, f.toBook(dinner()))
			if err != nil {
				wantWrite(f.t, err, maybeApplied, "")
			}
			return strings.Contains(mutation, "reservation_id"), err
		}},
	}, func(t *testing.T, p probe) {
		var reply atomic.Pointer[[]byte] // the true one at first, and then each mutant
		f := tapped(t, p.path, func(body []byte) []byte {
			reply.CompareAndSwap(nil, &body)
			return *reply.Load()
		})
		f.setClock(cutOff)
		f.signIn(ada, f.sim.Token())
		if madeUp, err := p.call(f, ""); madeUp || err != nil {
			t.Fatalf("the true reply fails: %v", err)
		}
		for _, m := range mutants(t, *reply.Load(), rand.New(rand.NewPCG(mutationSeed, 0))) {
			reply.Store(&m.body)
			f.setClock(f.now().Add(time.Second))
			f.signIn(ada, f.sim.Token()) // nothing is cached for a new token
			switch madeUp, err := p.call(f, m.name); {
			case err == nil && madeUp:
				t.Errorf("%s: something was made up", m.name)
			case err != nil && providers.CodeOf(err) != providers.ProviderUnavailable && !strings.HasPrefix(m.name, "null user.payment_methods"):
				t.Errorf("%s: %s: %v", m.name, providers.CodeOf(err), err)
			}
		}
	})
}
