package engine_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestEachEditOfAFileIsNew(t *testing.T) {
	long := strings.Join(strings.Split("abcdefghijklmnopqrstuvwxyz", ""), "one two three, and four")
	for tool, args := range map[string]string{
		"write":  `{"f": "Makefile", "c": %s}`,
		"put":    `{"path": "docs/a.md", "text": %s}`,
		"python": `{"code": %s}`,
		"shell":  `{"command": %s}`,
	} {
		s, long := newStage(t, builder), long
		if tool == "shell" {
			long = "tee Makefile <<END\n" + long
		}
		for _, end := range []string{"return items", "return result", "return (result)", "return (result);", "\treturn (result);"} {
			s.want(t, tool, fmt.Sprintf(args, strconv.Quote(long+"\n"+end)), "allow")
			s.want(t, "build", "", "allow")
		}
		s.want(t, tool, fmt.Sprintf(args, strconv.Quote(long+"\nreturn items")), "allow")
		s.want(t, "build", "", "deny loop_detected")
	}
}

func TestARewordedWriteIsStillALoop(t *testing.T) {
	for tool, args := range map[string]string{
		"write_email": `{"attachment": "a.pdf", "body": %q}`,
		"contact":     `{"to": "kim@example.com", "body": %q}`,
		"edit":        `{"path": "a.go", "new": "x", "explanation": %q}`,
	} {
		s := newStage(t, builder)
		s.want(t, tool, fmt.Sprintf(args, "Please send me the report"), "allow")
		s.want(t, tool, fmt.Sprintf(args, "Please, send me the report!"), "allow")
		s.want(t, tool, fmt.Sprintf(args, "please send me the reports"), "deny loop_detected")
	}
}

func TestOnlyNewsExcusesARepeat(t *testing.T) {
	const loop = "deny loop_detected"
	for _, c := range []struct{ tool, result, want string }{
		{"look", `{"error": "forbidden", "request_id": "r#"}`, loop},
		{"look", `{"error": {"message": "Forbidden at 12:00:0#", "id": "e#"}, "retry_after": #}`, loop},
		{"look", `{"hits": [], "requestId": "r#"}`, loop},
		{"look", `Forbidden (request ID: r#)`, loop},
		{"pay", `{"id": "tx#"}`, loop},
		{"pay", `{"payment": {"id": #, "created_at": "2030-01-0#"}, "status": "paid"}`, loop},
		{"pay", `{"content": [{"type": "text", "text": "{\"confirmation_number\": #}"}]}`, loop},
		{"pay", `Paid. Receipt: tx#`, loop},
		{"look", `{"id": "job-#"}`, "allow"},
		{"status", `{"id": "job-1", "done": #, "request_id": "r#"}`, "allow"},
		{"status", `{"id": "job-1", "status": "running", "updated_at": #}`, "allow"},
		{"status", `{"error": "# of 5 pods are ready"}`, "allow"},
		{"shell", `Copied file#`, "allow"},
		{"shell", `12:00:0# still running`, "allow"},
	} {
		for _, group := range []string{"", "group."} {
			t.Run(group+c.tool+" "+c.result, func(t *testing.T) {
				s := newStage(t, builder)
				for n := range 2 {
					s.want(t, c.tool, "{}", "allow")
					s.ran(group+c.tool, "{}", strings.ReplaceAll(c.result, "#", strconv.Itoa(n)))
				}
				s.want(t, c.tool, "{}", c.want)
			})
		}
	}
}
