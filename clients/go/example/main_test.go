package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestOnlyTheSmallRefundRunsAndTheCardIsRedacted(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("INTERLOCK_SERVER", servertest.Start(t, pgtest.URL(t)).GRPCAddr)
	t.Setenv("INTERLOCK_KEY", servertest.AdminKey)
	policy, err := os.ReadFile("../../../examples/storefront/policy.yaml")
	check(err)
	admin, err := interlock.New(interlock.Config{})
	check(err)
	defer admin.Close()
	_, err = v1.NewAdminServiceClient(admin.Conn()).ApplyPolicy(t.Context(), &v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Yaml{Yaml: string(policy)}})
	check(err)

	var out strings.Builder
	check(converse(t.Context(), &out))
	want := regexp.MustCompile(`^Refunded \$30 for O-1\.\n.*"approval_required".*\n.*"limit_exceeded".*\nThe money goes to card \[CARD]\.\n$`)
	if !want.MatchString(out.String()) {
		t.Fatalf("got\n%s", &out)
	}
}
