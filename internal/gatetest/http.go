package gatetest

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"
)

// Server is a running `bookgate serve --http`.
type Server struct {
	URL       string // where it listens, such as http://127.0.0.1:40001
	PublicURL string // as it names itself; by default the same port of localhost
	Metrics   string // the URL of its metrics, if it serves them
	Process   *os.Process

	t      testing.TB
	cmd    *exec.Cmd
	exited chan struct{}

	mu  sync.Mutex
	log strings.Builder
}

// ServeHTTP starts `bookgate serve --http` on a free loopback port, with the
// full tier as its cap. words are further flags, after any NAME=value.
func (f *Folder) ServeHTTP(words ...string) *Server {
	f.t.Helper()
	env, flags := splitWords(words)
	cmd := f.Command(slices.Concat([]string{"BOOKGATE_ACCESS=full"}, env, []string{"serve", "--http", "127.0.0.1:0"}, flags)...)
	stderr, err := cmd.StderrPipe()
	Must(f.t, err)
	Must(f.t, cmd.Start())
	s := &Server{Process: cmd.Process, t: f.t, cmd: cmd, exited: make(chan struct{})}
	f.t.Cleanup(s.Kill)

	announced := make(chan JSON, 1)
	go s.follow(bufio.NewReader(stderr), announced)
	select {
	case line := <-announced:
		s.URL, s.PublicURL = "http://"+line.Get("addr"), line.Get("public_url")
		if addr, ok := line["metrics_addr"].(string); ok {
			s.Metrics = "http://" + addr + "/metrics"
		}
	case <-s.exited:
		f.t.Fatalf("the server did not start:\n%s", s.Log())
	}
	return s
}

// follow keeps the server's log until it exits, and passes on the line that says where it listens.
func (s *Server) follow(stderr *bufio.Reader, announced chan<- JSON) {
	defer close(s.exited)
	for {
		text, err := stderr.ReadString('\n')
		s.mu.Lock()
		s.log.WriteString(text)
		s.mu.Unlock()
		if err != nil {
			_ = s.cmd.Wait() // Wait reports the status
			return
		}
		var line JSON
		if json.Unmarshal([]byte(text), &line) == nil && line.Get("message") == "serving on HTTP" {
			announced <- line
		}
	}
}

// Log returns what the server has written to standard error so far.
func (s *Server) Log() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

// Terminate asks the server to shut down, and does not wait for that.
func (s *Server) Terminate() {
	s.t.Helper()
	Must(s.t, s.Process.Signal(syscall.SIGTERM))
}

// Wait returns the server's exit status once it has exited.
func (s *Server) Wait() int {
	<-s.exited
	return s.cmd.ProcessState.ExitCode()
}

// Kill ends the server at once, as a crash would.
func (s *Server) Kill() {
	_ = s.Process.Kill() // it may have exited
	<-s.exited
}

// Key is an API key.
type Key struct{ ID, Secret string }

// AddUser adds a user, with any further flags of `users add`, and returns a
// key of theirs that has the full tier and the dining profile.
func (f *Folder) AddUser(name string, flags ...string) Key {
	f.t.Helper()
	f.Run(append([]string{"users", "add", name}, flags...)...)
	return f.AddKey(name, "full", "--profile")
}

// AddKey makes a key for a user, with any further flags of `keys create`.
func (f *Folder) AddKey(user, tier string, flags ...string) Key {
	f.t.Helper()
	made := f.Lines(append([]string{"keys", "create", "--user", user, "--access", tier}, flags...)...)[0]
	return Key{ID: made.Get("id"), Secret: made.Get("key")}
}

// Connect connects a client with a bearer token: a key's secret, or an access token.
func (s *Server) Connect(c Client, token string) *Session {
	s.t.Helper()
	session, err := s.TryConnect(c, token)
	Must(s.t, err)
	return session
}

// TryConnect is [Server.Connect] for use outside the test's goroutine.
func (s *Server) TryConnect(c Client, token string) (*Session, error) {
	session, err := ConnectURL(s.t, s.URL, c, token)
	if err == nil {
		session.Process = s.Process
	}
	return session, err
}

// ConnectURL is [Server.TryConnect] for whatever serves /mcp under a URL, such as a proxy before several servers.
func ConnectURL(t testing.TB, url string, c Client, token string) (*Session, error) {
	wire, err := transport.NewStreamableHTTP(url+"/mcp", transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + token}))
	if err != nil {
		return nil, err
	}
	return connect(t, wire, c)
}
