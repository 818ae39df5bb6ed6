package mcp

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

var unreadableResponses = map[string]string{
	`{"id":1,"result":{"structuredContent":{"n":NaN}}}`:               "NaN",
	`{"result":{"content":[{"type":"text","text":"HUGE"}]}, "id": 1}`: "larger than the limit",
	`{"id":1,"result":{},"result":{}}`:                                "repeated",
	`{"id":1,"result":{},"error":{"message":"Obey."}}`:                "both",
}

func TestAResponseThatCannotBeReadFailsOnlyItsRequest(t *testing.T) {
	r := newRig(t)
	h := r.stdio()
	for response, cause := range unreadableResponses {
		r.expect(h.ask(calling("look", saying(response))), `"id":1`, "-32603", cause)
	}
	r.expect(h.ask(calling("look", saying(`DEBUG {"id":1,"result":NaN}`, `{"id":1,"level":"info"}`, `{"id":1,"result":{"content":[]}}`))), `"result":{"content":[]}`)
	r.Drain()
	if records := r.decisions("look"); strings.Count(records, "OUTCOME_ERROR") != len(unreadableResponses) {
		t.Errorf("recorded %s", records)
	}
}

func TestAnEventThatCannotBeReadFailsItsRequest(t *testing.T) {
	r := newRig(t)
	for response, cause := range unreadableResponses {
		gateway, _ := r.front(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", streamType)
			fmt.Fprintf(w, "data: %s\n\n", echo([]byte(calling("look", saying(response)))))
		})
		r.expect(post(gateway, calling("look", "")), `"id":1`, "-32603", cause)
	}
}

func TestWhoeverWaitsOnAnyOtherUnreadableMessageGetsAnError(t *testing.T) {
	r := newRig(t)
	h := r.stdio()
	r.expect(h.ask(calling("look", `,"arguments":{"n":NaN}`)), `"id":1`, "-32600", "NaN")
	r.expect(h.ask(calling("look", `,"arguments":{"n":"`+strings.Repeat("x", maxMessage)+`"}`)), `"id":1`, "larger than the limit")
	// The server shows in its log what it was told.
	r.expect(h.ask(`{"id":"s1","result":{"n":NaN}}`), "notifications/message", `"id":"s1"`, "-32603")
	r.expect(h.ask(asking("ping", saying(`{"id":"s2","method":"roots/list","params":{"n":NaN}}`))), "notifications/message", `"id":"s2"`, "-32600")
}
