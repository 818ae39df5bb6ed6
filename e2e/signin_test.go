package e2e

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/oauth2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/oidctest"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
)

func (r *replica) callers() v1.CallerServiceClient { return v1.NewCallerServiceClient(r.conn) }

func (r *replica) authorize(p *oidctest.Provider, name string) *v1.SignInRequest {
	request := &v1.SignInRequest{CodeVerifier: oauth2.GenerateVerifier(), RedirectUri: "http://127.0.0.1:1/"}
	address := must(r.callers().GetProvider(r.t.Context(), &v1.GetProviderRequest{})).AuthorizationUrl +
		"&code_challenge_method=S256&code_challenge=" + oauth2.S256ChallengeFromVerifier(request.CodeVerifier) + "&redirect_uri=" + request.RedirectUri
	request.Code = p.Browse(address, name).Query().Get("code")
	return request
}

func (r *replica) signIn(p *oidctest.Provider, name string) context.Context {
	return as(r.t, must(r.callers().SignIn(r.t.Context(), r.authorize(p, name))).Secret)
}

func (r *replica) whoIs(ctx context.Context) (*v1.Key, error) {
	reply, err := r.callers().GetCaller(ctx, &v1.GetCallerRequest{})
	return reply.GetKey(), err
}

func TestAPersonSignsInWithTheScopesOfTheirGroupsAndTheLogNamesThem(t *testing.T) {
	t.Parallel()
	p, url := oidctest.Start(t), pgtest.URL(t)
	option := p.Install("finance=approve@shop", "on-call=stop,audit")
	a, b := start(t, url, option), start(t, url, option)
	apply(twoSigners, a, b)
	apply(strings.Replace(twoSigners, "shop", "other", 1), a, b)
	bo := a.signIn(p, "bo")
	if key := must(b.whoIs(bo)); key.Person != "bo@example.com" || fmt.Sprint(key.Scopes) != "[approve audit stop]" || key.ExpireTime == nil {
		t.Errorf("got %v", key)
	}

	others := call("s", "pay", `{"amount": 1}`)
	others.History.Agent = "other"
	wantError(t, errOf(b.answer(bo, a.want(ask, others).ApprovalId, true)), codes.PermissionDenied, "does not cover") // A scope for all agents does not widen another.
	wantError(t, errOf(b.ApplyPolicy(bo, yaml(shop))), codes.PermissionDenied, "admin")
	must(b.answer(bo, a.want(ask, call("s", "pay", `{"amount": 1}`)).ApprovalId, true))
	must(b.CreateStop(bo, &v1.CreateStopRequest{Agent: "other"}))
	var acts []v1.EntryKind
	for _, e := range a.exportAs(a.ctx, &v1.ExportLogRequest{}) {
		if e.KeyId == "person:bo@example.com" {
			acts = append(acts, e.Kind)
		}
	}
	if len(acts) != 3 {
		t.Errorf("the log names the person in %v, and not for a sign-in, an answer and a stop", acts)
	}

	must(a.callers().SignOut(bo, &v1.SignOutRequest{}))
	eventually(t, "the other replica refuses the key", func() bool { return status.Code(errOf(b.whoIs(bo))) == codes.Unauthenticated })
	must(a.callers().SignOut(a.ctx, &v1.SignOutRequest{}))
	a.wantVerified() // An ordinary key outlives that.
}

func TestASignInIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	p := oidctest.Start(t)
	r := start(t, pgtest.URL(t), p.Install("finance=approve"))
	signIn := func(request *v1.SignInRequest) error { return errOf(r.callers().SignIn(t.Context(), request)) }
	wantError(t, signIn(r.authorize(p, "di")), codes.PermissionDenied, "in no group")
	wantError(t, signIn(r.authorize(p, "unverified")), codes.Unauthenticated, "has not verified")
	wantError(t, signIn(r.authorize(p, "nameless")), codes.Unauthenticated, `lacks the claim "email"`)

	stolen := r.authorize(p, "ann")
	stolen.CodeVerifier = oauth2.GenerateVerifier()
	wantError(t, signIn(stolen), codes.Unauthenticated, "invalid_grant")
	used := r.authorize(p, "ann")
	check(signIn(used))
	wantError(t, signIn(used), codes.Unauthenticated, "invalid_grant")

	late := r.authorize(p, "ann")
	p.Stop()
	wantError(t, signIn(late), codes.Unavailable, "cannot be reached")
}

func TestSignInsAndKeysExpire(t *testing.T) {
	t.Parallel()
	p := oidctest.Start(t)
	r := start(t, pgtest.URL(t), p.Install("finance=approve"), func(c *server.Config) { c.People.SignIn.Lasts = time.Second })
	brief := &v1.CreateKeyRequest{Name: "brief", Scopes: []string{"audit"}, ExpireTime: timestamppb.New(time.Now().Add(-time.Second))}
	wantError(t, errOf(r.CreateKey(r.ctx, brief)), codes.InvalidArgument, "future")
	brief.ExpireTime = timestamppb.New(time.Now().Add(3 * time.Second))
	for _, ctx := range []context.Context{as(t, must(r.CreateKey(r.ctx, brief)).Secret), r.signIn(p, "ann"), as(t, p.Token("brief", oidctest.API))} {
		eventually(t, "it has expired", func() bool { return strings.Contains(fmt.Sprint(errOf(r.whoIs(ctx))), "has expired") })
	}
}

func TestAProvidersTokenStandsInForAKeyThroughRotationAndOutage(t *testing.T) {
	t.Parallel()
	p, url := oidctest.Start(t), pgtest.URL(t)
	option := p.Install("person:ci=evaluate,approve@shop", "finance=approve")
	r := start(t, url, option)
	apply(twoSigners, r)
	ci, unused := as(t, p.Token("ci", oidctest.API)), as(t, p.Token("ann", oidctest.API))
	held := must(r.Evaluate(ci, call("s", "pay", `{"amount": 1}`))).ApprovalId
	wantError(t, errOf(r.answer(ci, held, true)), codes.PermissionDenied, "names nobody")
	wantError(t, errOf(r.ListKeys(ci, &v1.ListKeysRequest{})), codes.PermissionDenied, "admin")
	wantError(t, errOf(r.whoIs(as(t, p.Token("ann", oidctest.Users)))), codes.Unauthenticated, "audience")
	wantError(t, errOf(r.whoIs(as(t, oidctest.Start(t).Token("ann", oidctest.API)))), codes.Unauthenticated, "has signed")
	parts := strings.Split(p.Token("ann", oidctest.API), ".")
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + parts[1] + "."
	wantError(t, errOf(r.whoIs(as(t, unsigned))), codes.Unauthenticated, "has signed")

	retired := as(t, p.Token("bo", oidctest.API))
	p.Stop()
	must(r.answer(unused, held, true)) // The signing key is known.
	fresh := start(t, url, option)
	wantError(t, errOf(fresh.whoIs(ci)), codes.Unavailable, "cannot be reached")
	must(fresh.whoIs(fresh.ctx))

	p.Restart()
	rotated := as(t, p.Token("ci", oidctest.API))
	for _, one := range []*replica{r, fresh} {
		eventually(t, "the new signing key is taken", func() bool { return errOf(one.whoIs(rotated)) == nil })
		wantError(t, errOf(one.whoIs(retired)), codes.Unauthenticated, "has signed")
	}
}

func TestAPrincipalComesFromItsTokenWhichIsNeverStored(t *testing.T) {
	t.Parallel()
	const policy = shop + `
verified_principal: true
constraints: [{id: finance, tools: [pay], require: '"finance" in principal.roles && principal.attributes.tier == "gold"'}]`
	p := oidctest.Start(t)
	r := start(t, pgtest.URL(t), p.Install("finance=approve"))
	apply(policy, r)
	claiming := func(session, token string) *v1.EvaluateRequest {
		request := call(session, "pay", `{"amount": 1}`)
		request.History.Principal = &v1.Principal{Id: "boss", Roles: []string{"finance"}, Verified: true, Token: token}
		return request
	}
	if f := r.want(deny, claiming("none", "")).Findings; f[0].Code != v1.Code_CODE_PRINCIPAL_UNVERIFIED {
		t.Errorf("got %v", f)
	}
	r.want(deny, claiming("di", p.Token("di", oidctest.Users)))
	token := p.Token("ann", oidctest.Users)
	if who := r.decision(r.want(allow, claiming("ann", token)).AuditId).History.Principal; who.Id != "ann@example.com" || !who.Verified {
		t.Errorf("got %v", who)
	}
	for bad, cause := range map[string]string{p.Token("ann", oidctest.API): "audience", p.Token("ci", oidctest.Users): "lacks the claim", "nonsense": "has signed"} {
		wantError(t, errOf(r.Evaluate(r.ctx, claiming("bad", bad))), codes.InvalidArgument, cause)
	}

	child := call("child", "pay", `{"amount": 1}`)
	child.History.Parent = &v1.SessionName{Agent: "shop", SessionId: "ann"}
	r.want(allow, child)
	must(r.ResolveTools(r.ctx, &v1.ResolveToolsRequest{History: claiming("ann", token).History}))
	must(r.CheckOutput(r.ctx, &v1.CheckOutputRequest{History: claiming("ann", token).History, Text: "Paid."}))
	r.wantSameBacktest(policy)
	stored := fmt.Sprint(r.exportAs(r.ctx, &v1.ExportLogRequest{Unredacted: true}), must(r.ListSessions(r.ctx, &v1.ListSessionsRequest{})))
	if strings.Contains(stored, token[len(token)-20:]) || strings.Contains(stored, "token:") {
		t.Error("a token was stored")
	}
	wantError(t, errOf(serve(t, shop).Evaluate(r.ctx, claiming("s", token))), codes.FailedPrecondition, "--principal-audience")
}
