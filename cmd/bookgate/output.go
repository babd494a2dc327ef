package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/cobra"

	"github.com/bookgate/bookgate/providers"
)

// listing prints a list as aligned columns, or with --json as one object a line.
type listing struct {
	asJSON bool
	header []string

	out     io.Writer
	rows    [][]string
	columns []table.ColumnConfig // as wide as they have been, so that later rows line up with earlier ones
	printed int
}

func newListing(cmd *cobra.Command, header ...string) *listing {
	l := &listing{header: header, columns: make([]table.ColumnConfig, len(header))}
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
	return printJSON(l.out, object)
}

// printJSON prints one line. It also escapes the control and direction
// characters that JSON allows as they are, since a terminal would act on them.
func printJSON(out io.Writer, object any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(object); err != nil {
		return err
	}
	line := make([]byte, 0, encoded.Len())
	for _, r := range encoded.String() {
		if r <= '~' || !unicode.In(r, unicode.Cc, unicode.Cf) {
			line = utf8.AppendRune(line, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			line = fmt.Appendf(line, `\u%04x`, unit)
		}
	}
	_, err := out.Write(line)
	return err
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
	for _, cells := range rows {
		for i, cell := range cells {
			width := text.StringWidth(providers.CleanLine(cell))
			l.columns[i] = table.ColumnConfig{Number: i + 1, WidthMin: max(l.columns[i].WidthMin, width)}
		}
	}
	printColumns(l.out, rows, l.columns...)
	l.printed += len(l.rows)
	l.rows = nil
}

// printColumns aligns cells, each cleaned so that no stored text can drive the terminal.
func printColumns(out io.Writer, rows [][]string, columns ...table.ColumnConfig) {
	t := table.NewWriter()
	t.SetColumnConfigs(columns)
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
