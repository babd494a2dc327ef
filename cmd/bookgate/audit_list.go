package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/bookgate/bookgate/audit"
	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/providers"
)

const (
	usualEntries = 50
	followEvery  = 300 * time.Millisecond
)

type auditList struct {
	filter store.LogFilter
	limit  int
	follow bool
	out    *listing
}

func auditListCommand() *cobra.Command {
	var l auditList
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List entries, oldest first",
		Example: "  bookgate audit list --since 24h --event committed\n" +
			"  bookgate audit list --user local --outcome forbidden --json\n  bookgate audit list --follow",
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := l.check(cmd); err != nil {
				return err
			}
			open := listFolder
			if l.follow {
				open = withFolder
			}
			return open(cmd, func(f folder) error { return l.run(cmd, f) })
		},
	}
	flags := cmd.Flags()
	flags.Var(&timeFlag{t: &l.filter.Since}, "since", "from this date, RFC 3339 time, or time ago such as 2h or 7d")
	flags.Var(&timeFlag{t: &l.filter.Until, endOfDay: true}, "until", "before this time, or up to the end of this date")
	flags.StringVar(&l.filter.User, "user", "", "by this user's `name` or id")
	flags.StringVar(&l.filter.Client, "client", "", "through the client of this `name`")
	flags.StringVar((*string)(&l.filter.Event), "event", "", "of this `event`, such as committed or refused")
	flags.StringVar(&l.filter.Operation, "operation", "", "about the operation with this `id`")
	flags.StringVar(&l.filter.Booking, "booking", "", "about the booking with this `id`")
	flags.StringVar(&l.filter.Outcome, "outcome", "", "with this outcome: ok, or a refusal `code`")
	flags.IntVar(&l.limit, "limit", 0, fmt.Sprintf("only the latest `n`; 0 is all (default %d, and all with --json)", usualEntries))
	flags.BoolVarP(&l.follow, "follow", "f", false, "keep printing new entries")
	complete(cmd, "event", audit.Events())
	complete(cmd, "outcome", outcomes())
	l.out = newListing(cmd, "SEQ", "TIME", "EVENT", "USER", "CLIENT", "KIND", "APPROVAL", "OUTCOME", "OPERATION")
	return cmd
}

func outcomes() []providers.Code { return append([]providers.Code{audit.OK}, providers.Codes()...) }

func (l *auditList) check(cmd *cobra.Command) error {
	if event := l.filter.Event; event != "" && !slices.Contains(audit.Events(), event) {
		return fmt.Errorf("--event: there is no event %s. Use one of %s", providers.Quoted(string(event)), audit.Events())
	}
	if since, until := l.filter.Since, l.filter.Until; !until.IsZero() && !since.Before(until) {
		return fmt.Errorf("--since, %s, is not before --until, %s. Swap them", localTime(since), localTime(until))
	}
	if outcome := providers.Code(l.filter.Outcome); outcome != "" && !slices.Contains(outcomes(), outcome) {
		return fmt.Errorf("--outcome: there is no outcome %s. Use one of %s", providers.Quoted(string(outcome)), outcomes())
	}
	if l.limit < 0 {
		return errors.New("--limit cannot be negative. Use 0 for all entries")
	}
	if !cmd.Flags().Changed("limit") && !l.out.asJSON {
		l.limit = usualEntries
	}
	return nil
}

func (l *auditList) run(cmd *cobra.Command, f folder) (err error) {
	ctx := cmd.Context()
	if l.limit > 0 {
		if l.filter.After, err = f.BeforeLatest(ctx, l.filter, l.limit); err != nil {
			return err
		}
		if l.filter.After > 0 && !cmd.Flags().Changed("limit") {
			cmd.PrintErrf("These are the latest %d entries that match. For all of them, add --limit 0.\n", l.limit)
		}
	}
	for {
		// Each pass ends at a known entry, so that the next never reads one twice, match or not.
		if l.filter.UpTo, err = f.LogSize(ctx); err == nil {
			err = printEntries(cmd, f, l.filter, l.out)
		}
		switch {
		case l.follow && errors.Is(err, context.Canceled):
			return nil
		case err != nil:
			return err
		case !l.follow && l.out.printed == 0:
			cmd.PrintErrln("No entries match.")
		}
		if l.filter.After = l.filter.UpTo; !l.follow || !pause(ctx, followEvery) {
			return nil
		}
	}
}

func printEntries(cmd *cobra.Command, f folder, filter store.LogFilter, out *listing) error {
	for {
		entries, err := f.LogEntries(cmd.Context(), filter, pageSize)
		if err != nil {
			return err
		}
		for _, e := range entries {
			err := out.add(cmd, entryJSONOf(e), strconv.FormatInt(e.Seq, 10), localTime(e.Time), string(e.Event),
				cmp.Or(e.UserName, e.User), e.Client, e.Kind, e.Approval, e.Outcome, e.Operation)
			if err != nil {
				return err
			}
			filter.After = e.Seq
		}
		if out.flush(); len(entries) < pageSize {
			return nil
		}
	}
}

func localTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04:05 MST") }

// entryJSON is the published form of an entry.
type entryJSON struct {
	Seq          int64           `json:"seq"`
	Time         string          `json:"time"`
	Event        audit.Event     `json:"event"`
	UserID       string          `json:"user_id,omitempty"`
	User         string          `json:"user,omitempty"`
	Client       string          `json:"client,omitempty"`
	Tier         string          `json:"tier,omitempty"`
	Operation    string          `json:"operation_id,omitempty"`
	Kind         string          `json:"kind,omitempty"`
	Provider     string          `json:"provider,omitempty"`
	Booking      string          `json:"booking_id,omitempty"`
	Approval     string          `json:"approval,omitempty"`
	Outcome      string          `json:"outcome"`
	TermsDigest  string          `json:"terms_digest,omitempty"`
	Detail       string          `json:"detail,omitempty"`
	PersonalHash string          `json:"personal_hash,omitempty"`
	Personal     json.RawMessage `json:"personal,omitempty"`
}

func entryJSONOf(e store.LogEntry) entryJSON {
	j := entryJSON{
		Seq: e.Seq, Time: e.Time.Format("2006-01-02T15:04:05.000Z07:00"), Event: e.Event, UserID: e.User, User: e.UserName,
		Client: e.Client, Tier: e.Tier, Operation: e.Operation, Kind: e.Kind, Provider: e.Provider, Booking: e.Booking,
		Approval: e.Approval, Outcome: e.Outcome, TermsDigest: e.TermsDigest, Detail: e.Detail, PersonalHash: e.PersonalHash,
	}
	if json.Valid(e.Data) { // a log that was tampered with must still list
		j.Personal = e.Data
	}
	return j
}

// timeFlag reads an instant, a date on this machine's clock, or a time ago.
type timeFlag struct {
	t        *time.Time
	endOfDay bool
}

func (f *timeFlag) String() string { return "" }
func (f *timeFlag) Type() string   { return "time" }

func (f *timeFlag) Set(s string) (err error) {
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly} {
		if *f.t, err = time.ParseInLocation(layout, s, time.Local); err == nil {
			if layout == time.DateOnly && f.endOfDay {
				*f.t = f.t.AddDate(0, 0, 1)
			}
			return nil
		}
	}
	if number, inDays := strings.CutSuffix(s, "d"); inDays {
		if days, err := strconv.Atoi(number); err == nil && days >= 0 {
			*f.t = now().AddDate(0, 0, -days)
			return nil
		}
	}
	ago, err := time.ParseDuration(s)
	if err != nil || ago < 0 {
		return errors.New("use a date such as 2027-03-12, a time such as 2027-03-12T19:00:00Z, or a time ago such as 2h or 7d")
	}
	*f.t = now().Add(-ago)
	return nil
}
