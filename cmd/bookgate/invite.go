package main

import (
	"cmp"
	"context"

	"github.com/bookgate/bookgate/internal/accounts"
	"github.com/bookgate/bookgate/internal/gateway"
)

// servedAs returns the hosted server's address and cap: the address from the
// settings if they have one, and the cap as the server itself last had it.
func servedAs(ctx context.Context, g *gateway.Gateway) (accounts.Served, error) {
	served, err := g.Accounts.Served(ctx)
	return accounts.Served{URL: cmp.Or(g.Settings.PublicURL, served.URL), Cap: cmp.Or(served.Cap, g.Settings.Access)}, err
}
