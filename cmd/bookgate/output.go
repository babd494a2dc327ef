package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/cobra"

	"github.com/bookgate/bookgate/providers"
)

// listing prints a list as aligned columns, or with --json as one object a line.
type listing struct {
	asJSON bool
	header []string

	out     io.Writer
	rows    [][]string
	printed int
}

func newListing(cmd *cobra.Command, header ...string) *listing {
	l := &listing{header: header}
	cmd.Flags().BoolVar(&l.asJSON, "json", false, "print one JSON object per line")
	return l
}

// add takes an item both as its JSON object and as its cells.
func (l *listing) add(cmd *cobra.Command, object any, cells ...string) error {
	l.out = cmd.OutOrStdout()
	if !l.asJSON {
		l.rows = append(l.rows, cells)
		return nil
	}
	l.printed++
	encoder := json.NewEncoder(l.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(object)
}

// flush prints the rows so far. A long list calls it for each page, to stay in bounded memory.
func (l *listing) flush() {
	if len(l.rows) == 0 {
		return
	}
	rows := l.rows
	if l.printed == 0 {
		rows = append([][]string{l.header}, rows...)
	}
	printColumns(l.out, rows)
	l.printed += len(l.rows)
	l.rows = nil
}

// printColumns aligns cells, each cleaned so that no stored text can drive the terminal.
func printColumns(out io.Writer, rows [][]string) {
	t := table.NewWriter()
	t.SetStyle(table.Style{Box: table.BoxStyle{PaddingRight: "  "}})
	t.SuppressTrailingSpaces()
	for _, cells := range rows {
		row := make(table.Row, len(cells))
		for i, cell := range cells {
			row[i] = providers.CleanLine(cell)
		}
		t.AppendRow(row)
	}
	fmt.Fprintln(out, t.Render())
}

// complete offers a flag's values to the shell.
func complete[T ~string](cmd *cobra.Command, flag string, values []T) {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = string(v)
	}
	// It fails only for a flag that does not exist, which the completion test would show.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// count words a number of things, such as "1 table" or "3 entries".
func count[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
