package store

import "context"

// Aliases returns, for an account's bookings that a provider has renamed, our
// id by the provider's present one.
func (db *DB) Aliases(ctx context.Context, provider, account string) (map[string]string, error) {
	aliases := map[string]string{}
	err := db.Read(ctx, func(tx *Tx) error {
		pairs, err := All(tx, func(row Scanner) (pair [2]string, err error) {
			err = row.Scan(&pair[0], &pair[1])
			return pair, err
		}, `SELECT ref, booking_id FROM booking_aliases WHERE provider = $1 AND account = $2`, provider, account)
		for _, pair := range pairs {
			aliases[pair[0]] = pair[1]
		}
		return err
	})
	return aliases, err
}

// SetAlias records the id that a provider now has for one of our bookings.
func (db *DB) SetAlias(ctx context.Context, provider, account, bookingID, ref string) error {
	return db.Write(ctx, func(tx *Tx) error {
		_, err := tx.Exec(`INSERT INTO booking_aliases (provider, account, booking_id, ref) VALUES ($1, $2, $3, $4)
			ON CONFLICT (provider, account, booking_id) DO UPDATE SET ref = $4`, provider, account, bookingID, ref)
		return err
	})
}
