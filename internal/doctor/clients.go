package doctor

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bookgate/bookgate/config"
	"github.com/bookgate/bookgate/internal/connect"
)

func (e *exam) checkClient(name string) Finding {
	reconnect := "Run `bookgate connect " + name + " --access edit --write`, with the tier that you want."
	path, entry, err := readEntry(name)
	switch {
	case errors.Is(err, connect.ErrNoEntry):
		return found(Skip, "Not connected. To use it, run `bookgate connect %s --access edit --write`.", name)
	case err != nil:
		return failure(err, "Restart the client afterwards.")
	case entry.URL != "":
		return found(Skip, "%s names a remote server, which cannot be checked from here.", path)
	}
	if _, err := exec.LookPath(entry.Command); err != nil {
		return found(Fail, "%s starts %q, which is missing or cannot be run.", path, entry.Command).then("%s", reconnect)
	}
	if !isBookgate(entry.Command) {
		return found(OK, "%s starts %s, which exists. What that passes on to bookgate cannot be seen from here.", path, entry.Command)
	}
	theirs, err := e.settingsOf(entry)
	if err != nil {
		return found(Fail, "The server in %s would not start: %s.", path, oneLine(err)).then("Correct that. %s", reconnect)
	}

	f := found(OK, "%s gives the user %s the %s tier, on the data folder %s.", path, theirs.User, theirs.Access, theirs.DataDir)
	switch ours := e.settings; {
	case !filepath.IsAbs(entry.Command):
		f.Status, f.Next = Warn, "Its command is not a full path, and a client may not have your shell's PATH. "+reconnect
	case ours != nil && (ours.User != theirs.User || !sameFile(ours.DataDir, theirs.DataDir)):
		f.Status = Warn
		f = f.then("A sign-in or a venue added from this shell does not reach it. To check what it uses, add --user %q --data-dir %q.", theirs.User, theirs.DataDir)
	}
	return f
}

func readEntry(name string) (path string, entry connect.Entry, err error) {
	client, err := connect.Find(name)
	if err == nil {
		path, err = client.Path()
	}
	if err == nil {
		entry, err = client.Read(path)
	}
	return path, entry, err
}

// isBookgate tells this program from a wrapper, such as docker, whose arguments are its own.
func isBookgate(command string) bool {
	self, err := os.Executable()
	return strings.HasPrefix(filepath.Base(command), "bookgate") || err == nil && sameFile(self, command)
}

// settingsOf returns the settings that an entry's server would have. This
// shell's variables are left out, since a desktop client does not get them.
func (e *exam) settingsOf(entry connect.Entry) (config.Settings, error) {
	flags := e.ServeFlags()
	flags.SetOutput(io.Discard)
	if err := flags.Parse(entry.Args); err != nil {
		return config.Settings{}, err
	}
	if !slices.Equal(flags.Args(), []string{"serve"}) {
		return config.Settings{}, errors.New("its args must be serve and that command's flags")
	}
	var environ []string
	for name, value := range entry.Env {
		environ = append(environ, name+"="+value)
	}
	slices.Sort(environ)
	return config.LoadWith(flags, environ)
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return a == b || firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
