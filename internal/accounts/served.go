package accounts

import (
	"context"

	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/policy"
)

// Served is how the database was last served over HTTP. A server may have had
// these as flags, which a command run beside it has no other way to know.
type Served struct {
	URL string // empty if it never was
	Cap policy.Tier
}

// Served returns what the latest server noted.
func (a *Accounts) Served(ctx context.Context) (s Served, err error) {
	err = a.DB.Read(ctx, func(tx *store.Tx) error {
		return tx.Get(`SELECT public_url, access FROM served WHERE id = 1`, nil, &s.URL, &s.Cap)
	})
	if store.IsNoRow(err) {
		return Served{}, nil
	}
	return s, err
}

// NoteServed records that a server with this cap has started at a public URL.
func (a *Accounts) NoteServed(ctx context.Context, publicURL string) error {
	return a.DB.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.Exec(`INSERT INTO served (id, public_url, access) VALUES (1, $1, $2)
			ON CONFLICT (id) DO UPDATE SET public_url = $1, access = $2`, publicURL, a.Cap)
		return err
	})
}
