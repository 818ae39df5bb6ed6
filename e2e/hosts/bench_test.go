package hosts

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/interlock-pdp/interlock/internal/testenv/vendortest"
)

// program starts bin/interlock, and returns the first address on loopback that it prints.
func program(b *testing.B, args ...string) (address string, pid int) {
	cmd := exec.Command("../../bin/interlock", args...)
	output := must(cmd.StdoutPipe())
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		b.Skip("it needs make build: ", err)
	}
	b.Cleanup(func() { _ = cmd.Process.Signal(syscall.SIGTERM); _ = cmd.Wait() })
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(lines.Text()); address != "" {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return address, cmd.Process.Pid
		}
	}
	b.Fatalf("%s ended early", args[0])
	return "", 0
}

// dataDir is no b.TempDir, in which Postgres under another user could not work.
func dataDir(b *testing.B) string {
	dir := must(os.MkdirTemp("", "bench"))
	b.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// startProxy runs it as users do, with a server whose commits are durable.
func startProxy(b *testing.B, upstream string) (url string, pid int) {
	b.Setenv("INTERLOCK_DATA_DIR", dataDir(b))
	server, _ := program(b, "serve", "--policy", "testdata/policy.yaml", "--grpc-addr", "127.0.0.1:0", "--http-addr", "127.0.0.1:0")
	address, pid := program(b, "proxy", "--server", server, "--agent", "worker", "--upstream", upstream, "--listen", "127.0.0.1:0")
	return "http://" + address, pid
}

// quickVendor reads nothing, so that its own time hides none of the proxy's. It thinks for a while before it answers.
func quickVendor(b *testing.B, thinks func(w http.ResponseWriter), delta string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		thinks(w)
		fmt.Fprintf(w, "data: {\"id\":\"c\",\"choices\":[{\"delta\":%s}]}\n\n", strings.ReplaceAll(delta, "ID", rand.Text()))
		_ = http.NewResponseController(w).Flush()
		fmt.Fprint(w, "data: {\"id\":\"c\",\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}],\"usage\":{\"prompt_tokens\":1,\"completion_tokens\":1}}\n\ndata: [DONE]\n\n")
	}))
	b.Cleanup(server.Close)
	return server.URL
}

type object = vendortest.Object

// history has 400-byte results, up to a size.
func history(bytes int) []object {
	messages := []object{{"role": "user", "content": "Make the files."}}
	for len(messages) < 2*bytes/600 {
		messages = withCall(messages, rand.Text())
	}
	return messages
}

func withCall(messages []object, id string) []object {
	call := object{"id": id, "type": "function", "function": object{"name": "touch", "arguments": `{"name":"a"}`}}
	return append(messages, object{"role": "assistant", "tool_calls": []object{call}}, object{"role": "tool", "tool_call_id": id, "content": strings.Repeat("some text ", 40)})
}

// timeTo returns the time until a stream has a line with a word, and that line.
func timeTo(b *testing.B, url, session string, messages []object, word string) (took time.Duration, line string) {
	tools := []object{{"type": "function", "function": object{"name": "touch"}}}
	body := vendortest.Encode(object{"stream": true, "stream_options": object{"include_usage": true}, "messages": messages, "tools": tools})
	request := must(http.NewRequest(http.MethodPost, url+"/v1/chat/completions", strings.NewReader(body)))
	request.Header.Set("Interlock-Session", session)
	started := time.Now()
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if strings.Contains(lines.Text(), word) {
			took, line = time.Since(started), lines.Text()
		}
	}
	if line == "" {
		b.Errorf("the stream has no %q, and its status is %s", word, response.Status)
	}
	return took, line
}

var randomText = regexp.MustCompile(`[A-Z2-7]{26}`)

// BenchmarkAdded takes turns with a direct connection, in sessions of ten requests that each go on from the last reply.
func BenchmarkAdded(b *testing.B) {
	const text, call = `{"role":"assistant","content":"Hello ID"}`, `{"role":"assistant","tool_calls":[{"id":"ID","function":{"name":"touch","arguments":"{\"name\":\"a\"}"}}]}`
	for _, c := range []struct {
		name, delta, word string
		bytes             int
	}{{"first token", text, "Hello", 0}, {"first token after 50 KB", text, "Hello", 50000}, {"call after 50 KB", call, "touch", 50000}} {
		b.Run(c.name, func(b *testing.B) {
			direct := quickVendor(b, func(http.ResponseWriter) { time.Sleep(5 * time.Millisecond) }, c.delta)
			proxied, _ := startProxy(b, direct)
			var bare, through []time.Duration
			for b.Loop() {
				session, messages := rand.Text(), history(c.bytes)
				for range 10 {
					took, _ := timeTo(b, direct, session, messages, c.word)
					bare = append(bare, took)
					took, line := timeTo(b, proxied, session, messages, c.word)
					through = append(through, took)
					if id := randomText.FindString(line); c.delta == call {
						messages = withCall(messages, id)
					} else {
						messages = append(messages, object{"role": "assistant", "content": "Hello " + id}, object{"role": "user", "content": "Go on."})
					}
				}
			}
			slices.Sort(bare)
			slices.Sort(through)
			b.ReportMetric((through[len(through)/2]-bare[len(bare)/2]).Seconds()*1000, "median-ms-added")
		})
	}
}

// BenchmarkOpenStreams reports the proxy's peak of resident memory, on Linux, with 500 streams open that each have 50 KB of history.
func BenchmarkOpenStreams(b *testing.B) {
	const streams = 500
	var open sync.WaitGroup
	proxied, pid := startProxy(b, quickVendor(b, func(w http.ResponseWriter) {
		fmt.Fprint(w, "data: {\"id\":\"c\",\"choices\":[{\"delta\":{\"role\":\"assistant\",\"content\":\"So\"}}]}\n\n")
		_ = http.NewResponseController(w).Flush()
		open.Done()
		open.Wait()
	}, `{"content":"Hello"}`))
	for b.Loop() {
		var clients sync.WaitGroup
		open.Add(streams)
		for range streams {
			clients.Go(func() { timeTo(b, proxied, rand.Text(), history(50000), "Hello") })
		}
		clients.Wait()
	}
	peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))))
	b.ReportMetric(float64(must(strconv.Atoi(string(peak[1]))))/1000, "peak-MB")
}
