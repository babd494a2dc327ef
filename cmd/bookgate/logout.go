package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/bookgate/bookgate/config"
	"github.com/bookgate/bookgate/internal/gateway"
	"github.com/bookgate/bookgate/internal/store"
)

func logoutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "logout PROVIDER",
		Short: "Forget a provider's sign-in",
		Long: "Forget the token and the web key that `bookgate login` stored. Running servers stop using them at once.\n" +
			"Your reservations stand. The provider is not told, so a copy of the token would work until it expires.",
		Example:   "  bookgate logout resy",
		Args:      providerArg,
		ValidArgs: []string{"resy"},
		RunE:      func(cmd *cobra.Command, _ []string) error { return logout(cmd) },
	}
	config.AddUserFlag(cmd.Flags())
	return cmd
}

func logout(cmd *cobra.Command) error {
	settings, err := config.Load(cmd.Flags())
	if err != nil {
		return err
	}
	forgot, err := forgetSignIn(cmd.Context(), settings)
	switch {
	case err != nil:
		return err
	case forgot:
		fmt.Fprintf(cmd.OutOrStdout(), "Forgot the Resy sign-in of the user %s.\n", settings.User)
	default:
		fmt.Fprintf(cmd.OutOrStdout(), "The user %s has no Resy sign-in stored in %s.\n", settings.User, settings.DataDir)
	}
	if settings.Resy.Token != "" {
		cmd.PrintErrln("Warning: the setting providers.resy.token still signs you in. Remove it from the environment or bookgate.yaml, and restart your client.")
	}
	return nil
}

// forgetSignIn makes no data folder and no user just to find nothing there.
func forgetSignIn(ctx context.Context, settings config.Settings) (forgot bool, err error) {
	db, err := store.OpenExisting(ctx, gateway.Place(settings))
	if errors.Is(err, store.ErrNoDatabase) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	keys, err := db.UnlockExisting(ctx, gateway.MasterKey(settings))
	if err != nil {
		return false, err
	}
	user, err := db.FindUser(ctx, settings.User)
	if err != nil {
		return false, err
	}
	return gateway.ResyVault(db, keys, now).Forget(ctx, user)
}
