package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bookgate/bookgate/config"
	"github.com/bookgate/bookgate/internal/doctor"
	"github.com/bookgate/bookgate/providers"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to mend it",
		Long: "Check the settings, the data folder, the database, the master key, the audit log, unknown outcomes, each\n" +
			"client's configuration and each provider's sign-in. It only reads, here and at the provider, so it is\n" +
			"also the safe way to try your account against the live service. It exits with 1 if a check fails.",
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runDoctor(cmd, asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object per check")
	config.AddUserFlag(cmd.Flags())
	return cmd
}

func runDoctor(cmd *cobra.Command, asJSON bool) error {
	out, tally := cmd.OutOrStdout(), map[doctor.Status]int{}
	var printErr error
	options := doctor.Options{Flags: cmd.Flags(), ServeFlags: serveFlags, Version: buildVersion(), Now: now}
	doctor.Run(cmd.Context(), options, func(f doctor.Finding) {
		tally[f.Status]++
		if !asJSON {
			printFinding(out, f)
		} else if printErr == nil {
			printErr = printJSON(out, f)
		}
	})
	switch {
	case printErr != nil:
		return printErr
	case tally[doctor.Fail] > 0:
		return fmt.Errorf("%s failed", count(tally[doctor.Fail], "check", "checks"))
	case !asJSON:
		fmt.Fprintf(out, "\nNo check failed, with %s.\n", count(tally[doctor.Warn], "warning", "warnings"))
	}
	return nil
}

// printFinding uses fixed columns, so that each line appears as its check ends.
func printFinding(out io.Writer, f doctor.Finding) {
	const line = "%-4s  %-17s  %s\n"
	fmt.Fprintf(out, line, f.Status, f.Check, providers.CleanLine(f.Message))
	if f.Next != "" {
		fmt.Fprintf(out, line, "", "", providers.CleanLine(f.Next))
	}
}

// serveFlags returns a new set of all the flags that `bookgate serve` takes.
func serveFlags() *pflag.FlagSet {
	flags := serveCommand().Flags()
	config.AddDataDirFlag(flags)
	return flags
}
