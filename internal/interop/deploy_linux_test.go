//go:build integration

package interop

import (
	"bufio"
	"bytes"
	"debug/elf"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"go.yaml.in/yaml/v3"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

// No container engine is needed here, so no image is built. These tests run the
// image's own commands, and start the binary with each example's settings.

const repository = "../.."

func readExample(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(repository, path))
	gt.Must(t, err)
	return content
}

// instruction returns the rest of the Dockerfile's line that starts with prefix.
func instruction(t *testing.T, prefix string) string {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + prefix + `(.*)$`).FindSubmatch(readExample(t, "Dockerfile"))
	if match == nil {
		t.Fatalf("the Dockerfile has no line that starts with %q", prefix)
	}
	return string(match[1])
}

// onLoopback keeps an example's listeners off the machine's other addresses.
var onLoopback = strings.NewReplacer(":8080", "127.0.0.1:0", ":9090", "127.0.0.1:0")

// wantAnswers starts a server, and requires 200 on each path and a clean stop.
func wantAnswers(t *testing.T, cmd *exec.Cmd, paths ...string) {
	t.Helper()
	stderr, err := cmd.StderrPipe()
	gt.Must(t, err)
	gt.Must(t, cmd.Start())
	defer func() { _ = cmd.Process.Kill() }() // it has exited, unless the test failed
	var line gt.JSON
	var said bytes.Buffer
	for lines := bufio.NewScanner(io.TeeReader(stderr, &said)); line.Get("addr") == "<absent>"; {
		if !lines.Scan() {
			t.Fatalf("the server did not start:\n%s", &said)
		}
		_ = json.Unmarshal(lines.Bytes(), &line) // what is not JSON is shown above
	}
	for _, path := range paths {
		resp, err := http.Get("http://" + line.Get("addr") + path)
		gt.Must(t, err)
		gt.Must(t, resp.Body.Close())
		gt.Equal(t, path, resp.StatusCode, http.StatusOK)
	}
	gt.Must(t, cmd.Process.Signal(syscall.SIGTERM))
	_, _ = io.Copy(io.Discard, stderr)
	gt.Must(t, cmd.Wait())
}

func TestTheImagesOwnCommands(t *testing.T) {
	t.Parallel()
	const uid = 65532
	root := t.TempDir()
	build := exec.Command("sh", "-c", strings.ReplaceAll("CGO_ENABLED"+instruction(t, "RUN CGO_ENABLED"), "/out/", `"$OUT"/`))
	build.Dir, build.Env = repository, append(os.Environ(), "OUT="+root)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	binary, err := elf.Open(filepath.Join(root, "bookgate"))
	gt.Must(t, err)
	defer binary.Close()
	gt.Equal(t, "it needs no loader", binary.Section(".interp") == nil, true)
	gt.Equal(t, "USER", instruction(t, "USER "), "65532:65532")

	var entrypoint, args []string
	gt.Must(t, json.Unmarshal([]byte(instruction(t, "ENTRYPOINT ")), &entrypoint))
	gt.Must(t, json.Unmarshal([]byte(onLoopback.Replace(instruction(t, "CMD "))), &args))
	env := instruction(t, "ENV ")
	cmd := &exec.Cmd{Path: entrypoint[0], Args: append(entrypoint, args...), Dir: "/"}
	if os.Geteuid() == 0 {
		// As in the image: no other file in sight, and no privilege.
		gt.Must(t, errors.Join(os.Chmod(root, 0o755), os.Chown(filepath.Join(root, "data"), uid, uid)))
		cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: uid, Gid: uid}}
	} else {
		cmd.Path, env = filepath.Join(root, entrypoint[0]), strings.ReplaceAll(env, "=/", "="+root+"/")
	}
	cmd.Env = append(strings.Fields(env), "BOOKGATE_PUBLIC_URL=https://book.example.com")
	wantAnswers(t, cmd, "/healthz", "/readyz")
}

func TestTheComposeFile(t *testing.T) {
	t.Parallel()
	resolve := func(env ...string) ([]byte, error) {
		cmd := exec.Command("docker-compose", "--file", filepath.Join(repository, "docs/deploy/compose.yaml"), "--profile", "tunnel", "config", "--format", "json")
		cmd.Env = append([]string{"HOME=" + t.TempDir()}, env...)
		return cmd.CombinedOutput()
	}
	output, err := resolve("PUBLIC_URL=https://book.example.com")
	if err != nil {
		t.Fatalf("docker-compose config: %v\n%s", err, output)
	}
	var project struct {
		Services map[string]struct {
			Build       struct{ Context string }
			Command     []string
			Environment map[string]string
		}
	}
	gt.Must(t, json.Unmarshal(output, &project))
	gt.Equal(t, "services", len(project.Services), 2)
	service := project.Services["bookgate"]
	_, err = os.Stat(filepath.Join(service.Build.Context, "Dockerfile"))
	gt.Must(t, err)

	var words []string
	for name, value := range service.Environment {
		words = append(words, name+"="+value)
	}
	wantAnswers(t, gt.NewFolder(t).Command(append(words, strings.Fields(onLoopback.Replace(strings.Join(service.Command, " ")))...)...), "/readyz")

	output, _ = resolve()
	gt.Contains(t, string(output), "set PUBLIC_URL")
}

func TestTheKubernetesExample(t *testing.T) {
	t.Parallel()
	type probe struct {
		HTTPGet struct{ Path string } `yaml:"httpGet"`
	}
	var deployment struct {
		Spec struct {
			Template struct {
				Spec struct {
					ServiceLinks *bool `yaml:"enableServiceLinks"`
					Containers   []struct {
						Env       []struct{ Name, Value string }
						Liveness  probe `yaml:"livenessProbe"`
						Readiness probe `yaml:"readinessProbe"`
					}
				}
			}
		}
	}
	gt.Must(t, yaml.Unmarshal(readExample(t, "docs/deploy/kubernetes.yaml"), &deployment))
	pod := deployment.Spec.Template.Spec
	gt.Equal(t, "service links are off", pod.ServiceLinks != nil && !*pod.ServiceLinks, true)
	var words []string
	for _, variable := range pod.Containers[0].Env {
		words = append(words, variable.Name+"="+onLoopback.Replace(variable.Value))
	}
	wantAnswers(t, gt.NewFolderOn(t, gt.Postgres).Command(append(words, "serve", "--http", "127.0.0.1:0")...),
		pod.Containers[0].Liveness.HTTPGet.Path, pod.Containers[0].Readiness.HTTPGet.Path)
}
