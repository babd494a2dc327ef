package signin

import (
	"context"

	"github.com/bookgate/bookgate/internal/store"
)

// Stranded counts the users who have a passkey, but none for this host name.
// A passkey works only on the host that it was made for.
func Stranded(ctx context.Context, db *store.DB, host string) (users int, err error) {
	err = db.Read(ctx, func(tx *store.Tx) error {
		return tx.Get(`SELECT count(DISTINCT user_id) FROM passkeys
			WHERE user_id NOT IN (SELECT user_id FROM passkeys WHERE host = $1)`, store.Args{host}, &users)
	})
	return users, err
}
