package connect

import (
	"os"
	"path/filepath"
	"strings"
)

func claudeDesktopFile(goos string) (string, error) {
	const file = "Claude/claude_desktop_config.json"
	switch goos {
	case "darwin":
		return inFolder("", "Library/Application Support", file)
	case "windows":
		if roaming, ok := packagedRoaming(); ok {
			return filepath.Join(roaming, file), nil
		}
		return inFolder(os.Getenv("APPDATA"), "AppData/Roaming", file)
	}
	return inFolder(os.Getenv("XDG_CONFIG_HOME"), ".config", file)
}

// packagedRoaming finds the private copy of %APPDATA% that Claude Desktop reads
// when it was installed as an MSIX package.
func packagedRoaming() (dir string, ok bool) {
	packages, err := inFolder(os.Getenv("LOCALAPPDATA"), "AppData/Local", "Packages")
	if err != nil {
		return "", false
	}
	installed, _ := os.ReadDir(packages) // no such folder means no such package
	for _, p := range installed {
		if p.IsDir() && strings.HasPrefix(p.Name(), "Claude_") {
			return filepath.Join(packages, p.Name(), "LocalCache", "Roaming"), true
		}
	}
	return "", false
}

// claudeCodeFile is the file of the user scope, which every project sees.
func claudeCodeFile(string) (string, error) {
	return inFolder(os.Getenv("CLAUDE_CONFIG_DIR"), "", ".claude.json")
}

func codexFile(string) (string, error) {
	return inFolder(os.Getenv("CODEX_HOME"), ".codex", "config.toml")
}

// inFolder returns the path of name in dir or, if dir is empty, in a folder under the home folder.
func inFolder(dir, underHome, name string) (string, error) {
	if dir == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(home, underHome)
	}
	return filepath.Abs(filepath.Join(dir, name))
}
