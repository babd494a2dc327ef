package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/bookgate/bookgate/internal/demo"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch a table being held, booked, changed and audited",
		Long: "Watch a table being held, booked, changed and audited. The demo starts real servers on sample venues in\n" +
			"a scratch folder and drives them through MCP. It needs no account or network, and leaves your data alone.",
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			binary, err := os.Executable()
			if err != nil {
				return fmt.Errorf("cannot find this program's own path: %w", err)
			}
			return demo.Run(cmd.Context(), binary, cmd.OutOrStdout())
		},
	}
}
