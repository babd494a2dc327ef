package config

import "github.com/spf13/pflag"

// keyAnnotation marks a flag as a setting's and holds its key. A name is not
// enough: the --user of a listing command is a filter.
const keyAnnotation = "bookgate_setting"

// AddDataDirFlag adds --data-dir, which every command needs.
func AddDataDirFlag(flags *pflag.FlagSet) {
	d, _ := lookup(dataDirKey)
	addFlag(flags, d)
}

// AddUserFlag adds --user alone, for a command that acts for the stdio caller.
func AddUserFlag(flags *pflag.FlagSet) {
	d, _ := lookup(userKey)
	addFlag(flags, d)
}

// AddPublicURLFlag adds --public-url alone, for a command that makes links to a hosted server.
func AddPublicURLFlag(flags *pflag.FlagSet) {
	d, _ := lookup("public_url")
	addFlag(flags, d)
}

// AddFlags adds the flags of a server: all but --data-dir, which comes from
// [AddDataDirFlag].
func AddFlags(flags *pflag.FlagSet) {
	for _, d := range declared {
		if d.help != "" && d.key != dataDirKey {
			addFlag(flags, d)
		}
	}
}

func addFlag(flags *pflag.FlagSet, d setting) {
	flags.String(d.flag(), d.fallback, d.help)
	flags.Lookup(d.flag()).Annotations = map[string][]string{keyAnnotation: {d.key}}
}

// givenFlag returns the setting's flag if the command line has it, or else nil.
func givenFlag(flags *pflag.FlagSet, d setting) *pflag.Flag {
	if flags == nil {
		return nil
	}
	flag := flags.Lookup(d.flag())
	if flag == nil || !flag.Changed || flag.Annotations[keyAnnotation] == nil {
		return nil
	}
	return flag
}
