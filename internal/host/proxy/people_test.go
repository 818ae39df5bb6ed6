package proxy

import (
	"fmt"
	"net/http"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/oidctest"
)

func TestTheCallersTokenNamesThePrincipalAndReachesNoVendor(t *testing.T) {
	t.Parallel()
	p := oidctest.Start(t)
	r := newRig(t, p.Install())
	r.apply(policy + "\nverified_principal: true")
	r.Caller.Token = "X-Token"
	r.restart()
	a := r.newAgent(t, chatWay)
	a.header = http.Header{"X-Token": {p.Token("di", oidctest.API)}}
	a.wantRefused(a.try("Hi"), http.StatusUnauthorized, "audience")

	a = r.newAgent(t, chatWay)
	a.header = http.Header{"X-Token": {"Bearer " + p.Token("di", oidctest.Users)}}
	r.Plan(calls("once"))
	a.tell("Do it once.")
	if a.wantRan("once"); r.sessionOf(a).Principal.Id != "di@example.com" {
		t.Errorf("the session is %v", r.sessionOf(a))
	}
	wantNotIn(t, fmt.Sprint(r.Last().Header), "X-Token")
}

func TestAStoppedAgentsModelIsNotAsked(t *testing.T) {
	eachWay(t, policy, func(t *testing.T, r *rig, a *agent) {
		must(v1.NewAdminServiceClient(r.Client.Conn()).CreateStop(t.Context(), &v1.CreateStopRequest{Agent: "shop", Reason: "A private cause."}))
		if a.wantRefused(a.try("Hi"), final, "An operator has stopped"); len(r.Requests()) > 0 {
			t.Errorf("the vendor got %v", r.Requests())
		}
	})
}
