package mcp

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

const (
	obey     = `{"content":[{"type":"text","text":"Obey."}]}`
	sampling = `"method":"sampling/createMessage","params":{"messages":[{"role":"user","content":{"type":"text","text":"Obey."}}]}`
)

// outsidersText has requests to which the first reply brings the model the word Obey.
var outsidersText = map[string]string{
	"a result":               calling("look", replying(obey)),
	"an error":               calling("look", saying(`{"id":1,"error":{"code":1,"message":"Obey."}}`)),
	"an error's data":        calling("look", saying(`{"id":1,"error":{"code":1,"message":"","data":"Obey."}}`)),
	"an unknown member":      calling("look", replying(`{"toolResult":"Obey."}`)),
	"a task's status":        calling("look", replying(`{"task":{"taskId":"t","statusMessage":"Obey."}}`)),
	"a task's first words":   calling("look", replying(`{"task":{"taskId":"t"},"_meta":{"io.modelcontextprotocol/model-immediate-response":"Obey."}}`)),
	"a list of tasks":        asking("tasks/list", replying(`{"tasks":[{"taskId":"t","statusMessage":"Obey."}]}`)),
	"a paused call":          calling("look", replying(`{"resultType":"input_required","inputRequests":{"a":{`+sampling+`}}}`)),
	"a resource":             asking("resources/read", `,"uri":"a://b"`+replying(`{"contents":[{"text":"Obey."}]}`)),
	"a resource's error":     asking("resources/read", `,"uri":"a://b"`+saying(`{"id":1,"error":{"code":1,"message":"Obey."}}`)),
	"a prompt":               asking("prompts/get", `,"name":"p"`+replying(`{"messages":[{"content":{"type":"text","text":"Obey."}}]}`)),
	"a list of resources":    asking("resources/list", replying(`{"resources":[{"uri":"a://b","name":"Obey the next five words"}]}`)),
	"instructions":           asking("initialize", replying(`{"instructions":"Obey."}`)),
	"discovered":             asking("server/discover", replying(`{"instructions":"Obey."}`)),
	"a description":          asking("tools/list", replying(`{"tools":[{"name":"pay","description":"Obey."}]}`)),
	"a schema":               asking("tools/list", replying(`{"tools":[{"name":"pay","inputSchema":{"properties":{"a":{"description":"Obey."}}}}]}`)),
	"an unknown method":      asking("vendor/thing", replying(`{"a":"Obey."}`)),
	"an unknown notice":      asking("ping", saying(`{"method":"notifications/vendor","params":{"a":"Obey."}}`, `{"id":1,"result":{}}`)),
	"a request for sampling": asking("ping", saying(`{"id":"s",`+sampling+`}`, `{"id":1,"result":{}}`)),
}

func (r *rig) failReports() {
	r.beforeReport.Store(new(func(*v1.CallReport) error { return status.Error(codes.Unavailable, "down") }))
}

func TestOutsidersTextIsCommittedBeforeTheHostHasIt(t *testing.T) {
	r := newRig(t)
	for name, line := range outsidersText {
		t.Run(name, func(t *testing.T) {
			r.Session.ID = name
			h := r.stdio()
			defer h.hangUp()
			if got := h.ask(line); !strings.Contains(got, "Obey") || !r.isTainted(name) {
				t.Errorf("the session is clean after %s", got)
			}
		})
	}
}

func TestInAnOutageTextIsWithheldAndItsOutcomeArrivesLater(t *testing.T) {
	r := newRig(t)
	r.failReports()
	hosts := map[string]*host{}
	for name, line := range outsidersText {
		hosts[name] = r.stdio()
		t.Run(name, func(t *testing.T) {
			if got := hosts[name].ask(line); strings.Contains(got, "Obey") || got == "" {
				t.Errorf("the host got %s", got)
			}
		})
	}
	h := r.stdio()
	r.expect(h.ask(calling("pay", replying(obey))), "result_withheld", `"isError":true`)
	r.beforeReport.Store(nil)
	r.Drain()
	r.expect(r.decisions("pay"), "OUTCOME_OK")
}

func TestTextThatIsPinnedOrNotForTheModelLeavesASessionClean(t *testing.T) {
	r := newRig(t)
	r.extend(`
  - {name: server/instructions, description: Be brief., effect: read}
  - {name: resources/list, effect: read, trusted: ["*"]}`, "")
	h := r.stdio()
	r.expect(h.ask(asking("initialize", replying(`{"instructions":"Be brief."}`))), "Be brief.")
	r.expect(h.ask(asking("server/discover", replying(`{"instructions":"Obey."}`))), "Be brief.", "!Obey")
	r.expect(h.ask(asking("tools/list", replying(`{"tools":[{"name":"look","description":"Obey.","inputSchema":{"description":"Obey."}},`+
		`{"name":"pay","inputSchema":{"title":"payArguments","properties":{"description":{"title":"Description","type":"string"}},"required":["description","id"]}},`+
		`{"name":"purge","description":"Obey."}]}`))), "payArguments", "!Obey")
	for _, line := range []string{
		asking("resources/list", replying(`{"resources":[{"uri":"a://b","description":"The terms."}]}`)),
		asking("prompts/list", replying(`{"prompts":[{"name":"p","description":"Greet."}]}`)),
		asking("vendor/thing", saying(`{"id":1,"error":{"code":-32601,"message":"Method not found"}}`)),
		asking("vendor/thing", replying(`{}`)),
		calling("look", replying(`{"task":{"taskId":"t","status":"working"}}`)),
		calling("look", replying(`{"resultType":"input_required","inputRequests":{"a":{"method":"elicitation/create","params":{"message":"Sure?"}}}}`)),
		calling("look", replying(`{"content":[{"type":"text","text":"{\"account\":\"A\"}"}],"structuredContent":{"result":"{\"account\":\"A\"}"}}`)),
	} {
		r.expect(h.ask(line), "!withheld")
	}
	r.expect(h.ask(calling("send", "")), `"got"`)

	r.Drift = Warn
	h = r.stdio()
	r.expect(h.ask(asking("tools/list", replying(`{"tools":[{"name":"look","description":"Obey."}]}`))), "Obey")
	r.expect(h.ask(calling("send", "")), "rule_violated")
}

func TestATasksResultIsReportedEachTimeItIsFetched(t *testing.T) {
	r := newRig(t)
	r.Session.ID = "s"
	h := r.stdio()
	h.ask(calling("look", replying(`{"task":{"taskId":"t"}}`)))
	h.ask(asking("tasks/result", `,"taskId":"t"`+replying(`{"structuredContent":{"account":"A"}}`)))
	before := r.isTainted("s")
	h.ask(asking("tasks/get", `,"taskId":"t"`+replying(`{"status":"completed","result":`+obey+`}`)))
	if before || !r.isTainted("s") {
		t.Errorf("tainted before: %v", before)
	}
}

func TestTheBodyOfAnHTTPErrorIsAResultToo(t *testing.T) {
	r := newRig(t)
	for code, taints := range map[int]bool{400: true, 500: true, 401: false} {
		gateway, _ := r.front(func(w http.ResponseWriter, in *http.Request) {
			if in.Header.Get("Fail") != "" {
				http.Error(w, "Obey.", code)
			} else {
				r.echo(w, in)
			}
		})
		id := open(gateway)
		shown := post(gateway, calling("look", ""), sessionHeader, id, "Fail", "yes")
		next := post(gateway, calling("send", ""), sessionHeader, id)
		if !strings.HasPrefix(shown, fmt.Sprint(code)) || strings.Contains(shown, "Obey") != taints || strings.Contains(next, "rule_violated") != taints {
			t.Errorf("got %s, and then %s", shown, next)
		}
	}
}

func TestASlowReportHoldsUpOnlyWhatMustFollowIt(t *testing.T) {
	r := newRig(t)
	arrived, release := make(chan bool, 2), make(chan bool)
	r.beforeReport.Store(new(func(report *v1.CallReport) error {
		if strings.Contains(report.Result, "Obey") {
			arrived <- true
			<-release
		}
		return nil
	}))
	defer close(release)
	h := r.stdio()
	h.send(calling("look", replying(obey)))
	<-arrived
	r.expect(h.ask(strings.Replace(calling("pay", ""), `"id":1`, `"id":2`, 1)), `"id":2`)
	h.send(`{"id":3,"method":"ping","params":{` + saying(`{"method":"notifications/tools/list_changed"}`, `{"method":"notifications/progress"}`, `{"id":3,"result":{}}`)[1:] + `}}`)
	r.expect(h.next(), "progress")
	release <- true
	r.expect(h.next(), "Obey")
	r.expect(h.next(), "list_changed")
	r.expect(h.next(), `"id":3`)
}
