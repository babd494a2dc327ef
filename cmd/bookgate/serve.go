package main

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/bookgate/bookgate/config"
	"github.com/bookgate/bookgate/internal/gateway"
	"github.com/bookgate/bookgate/internal/tools"
	"github.com/bookgate/bookgate/policy"
)

func serveCommand() *cobra.Command {
	var samples bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP on standard input and output",
		Long:  "Serve MCP on standard input and output. An MCP client starts this itself: see `bookgate connect`.",
		Args:  noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withGateway(cmd, samples, func(g *gateway.Gateway) error { return serve(cmd, g) })
		},
	}
	config.AddFlags(cmd.Flags())
	cmd.Flags().BoolVar(&samples, "demo", false, "also offer three sample restaurants")
	complete(cmd, "access", policy.Tiers())
	complete(cmd, "role", []policy.Role{policy.Guest, policy.Staff})
	complete(cmd, "confirm-mode", []policy.Mode{policy.ModeAskUser, policy.ModeAuto, policy.ModeRefuse})
	return cmd
}

func serve(cmd *cobra.Command, g *gateway.Gateway) error {
	ctx, stop := context.WithCancel(cmd.Context())
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()

	caller, err := g.StdioCaller(ctx)
	if err != nil {
		return err
	}
	server, err := tools.NewServer(g, caller, buildVersion())
	if err != nil {
		return err
	}
	// Only MCP may reach the client, whatever a library prints.
	out := os.Stdout
	os.Stdout = os.Stderr
	// A client that leaves must not kill a write that is half done.
	signal.Ignore(syscall.SIGPIPE)

	if term.IsTerminal(int(os.Stdin.Fd())) {
		cmd.PrintErrln("Waiting for an MCP client on standard input. To set one up, press Ctrl-C and run `bookgate connect --help`.")
	}
	g.Log.Info().Str("version", buildVersion()).Str("access", string(caller.Tier)).Str("data_dir", g.Settings.DataDir).Msg("serving on stdio")
	background.Go(func() { g.Commits.Run(ctx) })
	return server.ServeStdio(ctx, os.Stdin, out)
}
