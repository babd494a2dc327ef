package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/resysim"
)

// console is a pseudo-terminal with a command running on it.
type console struct {
	t                *testing.T
	keyboard, device *os.File
	cmd              *exec.Cmd
	initial          syscall.Termios
	screen           string
}

func ioctl[T any](t *testing.T, f *os.File, request uintptr, arg *T) {
	t.Helper()
	conn, err := f.SyscallConn() // f.Fd would switch off its deadlines
	gt.Must(t, err)
	var errno syscall.Errno
	gt.Must(t, conn.Control(func(fd uintptr) {
		_, _, errno = syscall.Syscall(syscall.SYS_IOCTL, fd, request, uintptr(unsafe.Pointer(arg)))
	}))
	if errno != 0 {
		t.Fatal("ioctl:", errno)
	}
}

func onConsole(t *testing.T, cmd *exec.Cmd) *console {
	t.Helper()
	open := func(path string) *os.File {
		f, err := os.OpenFile(path, os.O_RDWR|syscall.O_NOCTTY, 0)
		gt.Must(t, err)
		t.Cleanup(func() { _ = f.Close() })
		return f
	}
	c := &console{t: t, cmd: cmd, keyboard: open("/dev/ptmx")}
	var unlocked, number uint32
	ioctl(t, c.keyboard, syscall.TIOCSPTLCK, &unlocked)
	ioctl(t, c.keyboard, syscall.TIOCGPTN, &number)
	c.device = open(fmt.Sprint("/dev/pts/", number))
	ioctl(t, c.keyboard, syscall.TCGETS, &c.initial)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.device, c.device, c.device
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	gt.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() }) // gone already, unless the test failed
	return c
}

// answer waits for a prompt, then presses keys.
func (c *console) answer(prompt, keys string) {
	c.t.Helper()
	gt.Must(c.t, c.keyboard.SetReadDeadline(time.Now().Add(time.Minute)))
	for chunk := make([]byte, 4096); !strings.Contains(c.screen, prompt); {
		n, err := c.keyboard.Read(chunk)
		if err != nil {
			c.t.Fatalf("waiting for %q: %v\n%s", prompt, err, c.screen)
		}
		c.screen += string(chunk[:n])
	}
	_, err := c.keyboard.WriteString(keys)
	gt.Must(c.t, err)
}

// ends waits for the command's last words, and checks how it left the terminal.
func (c *console) ends(text string, status int) {
	c.t.Helper()
	c.answer(text, "")
	_ = c.cmd.Wait() // its status is checked next
	gt.Equal(c.t, "the exit status", c.cmd.ProcessState.ExitCode(), status)
	var final syscall.Termios
	ioctl(c.t, c.keyboard, syscall.TCGETS, &final)
	gt.Equal(c.t, "the terminal's mode", final, c.initial)
}

func TestLoginOnATerminalEchoesNoSecret(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	sim := f.StartResy()
	c := onConsole(t, f.Command("login", "resy"))
	c.answer("Web key: ", resysim.APIKey+"\r")
	c.answer("[password] ", "\r")
	c.answer("Email address: ", resysim.Email+"\r")
	c.answer("Password: ", resysim.Password+"x\x7f\r") // a slip, and a backspace
	c.ends("signed in to Resy as Ada", 0)
	gt.Contains(t, c.screen, resysim.Email)
	wantNoSecret(t, "the screen", c.screen, resysim.Password, resysim.APIKey)

	c = onConsole(t, f.Command("login", "resy", "--method", "token"))
	token := sim.OtherToken()
	c.answer("Token: ", strings.Repeat(" ", 2000)+token+"\r") // more than a line holds on macOS
	c.ends("signed in to Resy as Bo", 0)
	wantNoSecret(t, "the screen", c.screen, token)
}

func TestAnInterruptedLoginRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	f.StartResy()
	const ctrlC = "\x03"
	for name, interrupt := range map[string]func(*console){
		"Ctrl-C at a plain prompt": func(c *console) { c.answer("Email address: ", ctrlC) },
		"Ctrl-C at the password": func(c *console) {
			c.answer("Email address: ", resysim.Email+"\r")
			c.answer("Password: ", "half"+ctrlC)
		},
		"SIGTERM at the password": func(c *console) {
			c.answer("Email address: ", resysim.Email+"\r")
			c.answer("Password: ", "")
			gt.Must(c.t, c.cmd.Process.Signal(syscall.SIGTERM))
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := onConsole(t, f.Command(webKeySetting, "login", "resy", "--method", "password"))
			interrupt(c)
			c.ends("interrupted", 1)
		})
	}
}
