package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/bookgate/bookgate/providers"
)

// Load reads the settings from flags, the environment and bookgate.yaml in the
// data folder. The folder and the file may be absent, and flags may be nil. Of
// the flags, only those from [AddFlags] and [AddDataDirFlag] count. The error
// has one line for each mistake.
func Load(flags *pflag.FlagSet) (Settings, error) {
	// Each value is checked as it enters viper, which picks among the sources
	// but cannot say afterwards which one it picked.
	v := viper.New()
	if err := errors.Join(bindFlags(v, flags), bindEnvironment(v)); err != nil {
		return Settings{}, err
	}
	dir, err := dataDir(v)
	if err != nil {
		return Settings{}, err
	}
	file, err := readFile(filepath.Join(dir, fileName))
	if err != nil {
		return Settings{}, err
	}
	if err := v.MergeConfigMap(file); err != nil {
		return Settings{}, fmt.Errorf("merge %s: %w", fileName, err)
	}

	s := Default()
	s.DataDir = dir
	for _, d := range declared {
		if !v.IsSet(d.key) {
			continue
		}
		if err := d.set(&s, v.GetString(d.key)); err != nil {
			return Settings{}, fmt.Errorf("%s: %w", d.key, err)
		}
	}
	return s, nil
}

func dataDir(v *viper.Viper) (string, error) {
	if v.IsSet(dataDirKey) {
		return folder(strings.TrimSpace(v.GetString(dataDirKey)))
	}
	return defaultDataDir(runtime.GOOS)
}

func bindFlags(v *viper.Viper, flags *pflag.FlagSet) error {
	var errs []error
	for _, d := range declared {
		if flag := givenFlag(flags, d); flag != nil {
			errs = append(errs, d.check("flag --"+flag.Name, flag.Value.String()), v.BindPFlag(d.key, flag))
		}
	}
	return errors.Join(errs...)
}

// bindEnvironment treats an empty variable as unset, known or not.
func bindEnvironment(v *viper.Viper) error {
	var errs []error
	var known []string
	for _, d := range declared {
		name := d.variable()
		known = append(known, name)
		if text := os.Getenv(name); text != "" {
			errs = append(errs, d.check("environment variable "+name, text), v.BindEnv(d.key, name))
		}
	}
	for _, variable := range os.Environ() {
		name, text, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, envPrefix) && text != "" && !slices.Contains(known, name) {
			errs = append(errs, unknown("environment", name, known))
		}
	}
	return errors.Join(errs...)
}

// check reports a bad value, with the source that gave it.
func (d setting) check(source, text string) error {
	if err := d.set(new(Settings), text); err != nil {
		return fmt.Errorf("%s: %s: %w", source, d.key, err)
	}
	return nil
}

// unknown reports a name that is no setting. It leaves the value out, which
// may be a secret under a misspelt name.
func unknown(source, name string, known []string) error {
	problem := fmt.Sprintf("%s: %s is not a setting", source, providers.Quoted(name))
	if guess := didYouMean(name, known); guess != "" {
		return fmt.Errorf("%s%s: correct or remove it", problem, guess)
	}
	return fmt.Errorf("%s: remove it, or use %s", problem, either(known))
}
