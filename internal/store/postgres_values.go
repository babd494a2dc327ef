package store

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"
)

// PostgreSQL's text cannot hold NUL or invalid UTF-8, which SQLite's can and any
// caller may send. Refusing them would fail a mere look-up, and replacing them
// would break an entry's hash. So each such byte is stored as this control
// character and two hex digits, as is the character itself.
const escape = "\x1a"

func escapeText(s string) string {
	if utf8.ValidString(s) && !strings.ContainsAny(s, "\x00"+escape) {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == 0 || s[:size] == escape || r == utf8.RuneError && size == 1 {
			b.WriteString(escape + hex.EncodeToString([]byte(s[:1])))
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

func unescapeText(s string) string {
	plain, rest, found := strings.Cut(s, escape)
	if !found {
		return s
	}
	b := []byte(plain)
	for part := range strings.SplitSeq(rest, escape) {
		if decoded, err := hex.DecodeString(part[:min(2, len(part))]); err == nil && len(decoded) == 1 {
			b = append(append(b, decoded...), part[2:]...)
		} else {
			b = append(append(b, escape...), part...) // not written by bookgate
		}
	}
	return string(b)
}

// postgresArgs returns parameters as the values that SQLite would store.
func postgresArgs(args Args) (Args, error) {
	converted := make(Args, len(args))
	for i, arg := range args {
		value, err := driver.DefaultParameterConverter.ConvertValue(arg)
		if err != nil {
			return nil, fmt.Errorf("parameter $%d: %w", i+1, err)
		}
		switch v := value.(type) {
		case string:
			value = escapeText(v)
		case bool:
			if value = int64(0); v {
				value = int64(1)
			}
		case []byte:
			if v == nil {
				value = []byte{} // SQLite reads an empty blob as nil, which pgx would store as NULL
			}
		}
		converted[i] = value
	}
	return converted, nil
}

// unescapeRow undoes [escapeText] in what was scanned from the current row.
func unescapeRow(rows *sql.Rows, dest []any) error {
	for i, d := range dest {
		if v := reflect.Indirect(reflect.ValueOf(d)); v.Kind() == reflect.String && v.CanSet() {
			v.SetString(unescapeText(v.String()))
		} else if b, ok := d.(*[]byte); ok && bytes.Contains(*b, []byte(escape)) {
			columns, err := rows.ColumnTypes()
			if err != nil {
				return err
			}
			if columns[i].DatabaseTypeName() == "TEXT" {
				*b = []byte(unescapeText(string(*b)))
			}
		}
	}
	return nil
}
