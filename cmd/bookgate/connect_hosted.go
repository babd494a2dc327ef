package main

import (
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/bookgate/bookgate/config"
	"github.com/bookgate/bookgate/internal/accounts"
	"github.com/bookgate/bookgate/internal/discovery"
	"github.com/bookgate/bookgate/internal/gateway"
	"github.com/bookgate/bookgate/internal/outbound"
	"github.com/bookgate/bookgate/internal/signin"
	"github.com/bookgate/bookgate/policy"
)

const claudeAISteps = `%[1]s answers as a connector should.

1. Open this invitation before %[3]s. It signs you in as %[4]s, once, and enrols a passkey:

   %[2]s

2. In claude.ai, open Settings, Connectors, Add custom connector, and paste:

   %[1]s/mcp

3. Choose Connect, and pick what the assistant may do.
4. Ask for a table. Claude shows a summary and waits for your yes. Never choose "always allow"
   for create_booking, update_booking, cancel_booking or delete_booking.

For anyone else: bookgate users add NAME, then bookgate users invite NAME.
`

func connectClaudeAICommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "claude-ai",
		Short: "Check a hosted server from outside, and print the steps and a first invitation",
		Long: "Check that a running `bookgate serve --http` can be discovered at its public URL, then print the steps for\n" +
			"claude.ai and a first invitation. Run it on the server's own data folder or database.",
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withGateway(cmd, false, func(g *gateway.Gateway) error { return connectClaudeAI(cmd, g) })
		},
	}
	config.AddPublicURLFlag(cmd.Flags())
	config.AddUserFlag(cmd.Flags())
	return cmd
}

func connectClaudeAI(cmd *cobra.Command, g *gateway.Gateway) error {
	ctx := cmd.Context()
	served, err := reachableAt(ctx, g)
	if err != nil {
		return err
	}
	err = discovery.Check(ctx, outbound.Config{Name: "The server", BaseURL: served.URL, UserAgent: "bookgate/" + g.Version, Now: g.Now, Log: g.Log})
	if err != nil {
		return err
	}
	switch here, err := g.Accounts.Served(ctx); {
	case err != nil:
		return err
	case here.URL != served.URL:
		return fmt.Errorf("the server at %s does not run on this data, so it would not know an invitation made here. "+
			"Run this with the server's --data-dir or database_url", served.URL)
	}
	made, err := invite(ctx, g, served.URL, g.Settings.User, usualInvitation)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), claudeAISteps, served.URL, made.URL, localTime(made.ExpiresAt), made.User)
	return warnOfHosting(cmd, g, served)
}

func warnOfHosting(cmd *cobra.Command, g *gateway.Gateway, served accounts.Served) error {
	address, err := url.Parse(served.URL)
	if err != nil {
		return err
	}
	switch {
	case config.IsLoopback(address.Hostname()):
		cmd.PrintErrln("\nWarning: claude.ai connects from the internet, and cannot reach this address. Put a tunnel or a proxy in front, and set public_url.")
	case address.Port() != "":
		cmd.PrintErrln("\nWarning: claude.ai has been reported not to connect to a port other than 443.")
	}
	if served.Cap == policy.Read {
		cmd.PrintErrln("\nWarning: the server's cap is read, so nobody can book. Start it with --access edit.")
	}
	stranded, err := signin.Stranded(cmd.Context(), g.DB, address.Hostname())
	if stranded > 0 {
		cmd.PrintErrf("\nWarning: the host name has changed, and passkeys work only on the one that they were made for. "+
			"Go back to the old name, or invite again those who are locked out: %s.\n", count(stranded, "user", "users"))
	}
	return err
}
