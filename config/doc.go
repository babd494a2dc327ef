// Package config turns flags, BOOKGATE_ environment variables and bookgate.yaml
// into typed, validated [Settings]. They take precedence in that order. It is
// the only package that uses viper.
//
// Invariants:
//   - A setting is declared once; its variable, flag and default follow from that.
//   - Nothing given is ignored: an unknown key or a bad value is an error that
//     names its source, even where another source overrides it.
//   - No error repeats a secret, or the value of a key that might be one misspelt.
//   - Loading creates and changes nothing.
package config
