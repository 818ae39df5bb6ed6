package rules_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
)

// outcome is "true", "false" or "error".
func outcome(t fataler, rule, value string) string {
	holds, err := run(t, rule, fmt.Sprintf(`{"v": %q}`, value))
	if err != nil {
		return "error"
	}
	return fmt.Sprint(holds)
}

func TestAPathIsReadAsAServerWould(t *testing.T) {
	for written, want := range map[string]string{
		"": "/", "/": "/", "/a/../b": "/b", "/a/%2e%2E/b": "/b", "/a/.%2e": "/", "/a/./b/.": "/a/b/", "/../../a": "/a",
		"/%61%20b/é/": "/a b/é/", "/a/.../..b": "/a/.../..b", "/a?b=/../c#/../d": "/a", "/100%25": "/100%",
	} {
		if got := outcome(t, fmt.Sprintf(`url(args.v).path == %q`, want), "https://example.com"+written); got != "true" {
			t.Errorf("%s is not %s: %s", written, want, got)
		}
	}
}

func TestNoSpellingOfAPathGetsRoundARule(t *testing.T) {
	const allowList, denyList = `url(args.v).path.startsWith("/public/")`, `!url(args.v).path.startsWith("/admin/")`
	const bareList = `url(args.v).bare.startsWith("example.com/public/")`
	for _, path := range []string{
		"/public/../admin/", "/public/%2e%2e/admin/", `/public/..\admin/`, "/public/..%2fadmin/", "/public/..%5Cadmin/", "/public/..;/admin/",
		"/public//../admin/", "/public/%252e%252e/admin/", "/public/.. /admin/", "/public/．．/admin/", "/public/a%2fb/../../admin/",
		"/public/.\t./admin/", "//admin/", "/admin%2Fa", `/admin\a`, "/admin;a/b", "/./admin/", "/%2561dmin/", "/admin%00/../public/",
	} {
		for _, rule := range []string{allowList, denyList, bareList, `url(args.v) == url("https://example.com/public/")`} {
			if outcome(t, rule, "https://example.com"+path) == "true" {
				t.Errorf("%q passes %s", path, rule)
			}
		}
		if got := outcome(t, `url(args.v).host == "example.com"`, "https://example.com"+path); got != "true" && !strings.Contains(path, "\t") {
			t.Errorf("%q fails a rule on the host", path)
		}
	}
	for _, path := range []string{"/public%2Fa", "/public/%c0%ae%c0%ae/admin/", "/admin%2f../public/../public/"} {
		if got := outcome(t, allowList, "https://example.com"+path); got != "error" {
			t.Errorf("%q: got %s", path, got)
		}
	}
	for _, path := range []string{"/public/a%2Fb", "/public//a", "/public/a;v=1", "/public/2030/https://example.org/", "/public/a/../b", "/public/ｱ"} {
		for _, rule := range []string{allowList, denyList, bareList} {
			if got := outcome(t, rule, "https://example.com"+path); got != "true" {
				t.Errorf("%q: %s gives %s", path, rule, got)
			}
		}
	}
}

func TestBothReadingsReachALetAndAKey(t *testing.T) {
	env, _ := rules.NewEnv(map[string]string{"path": "url(args.v).path"}, rules.Names{})
	scope := env.Bind(&rules.Facts{Args: map[string]any{"v": "example.com/a/b%2Fc"}})
	within, _ := env.Compile(`path.startsWith("/a/")`)
	if holds, err := scope.Holds(within); !holds || err != nil {
		t.Errorf("got %v, %v", holds, err)
	}
	whole, _ := env.Compile(`path`)
	if key, err := scope.Key(whole); err == nil || !strings.Contains(err.Error(), "servers read the link's path in different ways") {
		t.Errorf("got %q, %v", key, err)
	}
}

func TestAPathAgreesWithGosResolver(t *testing.T) {
	base, _ := url.Parse("https://example.com")
	rapid.Check(t, func(t *rapid.T) {
		path := rapid.StringMatching(`(/(a|b\.|\.|\.\.|\.\.\.)){1,8}/?`).Draw(t, "path")
		want := base.ResolveReference(&url.URL{Path: path}).Path
		if rapid.Bool().Draw(t, "encoded") {
			path = strings.ReplaceAll(path, ".", "%2e")
		}
		if got := outcome(t, fmt.Sprintf(`url(args.v).path == %q`, want), "example.com"+path); got != "true" {
			t.Fatalf("%s is not %s: %s", path, want, got)
		}
	})
}

func TestOtherSpellingsOfAnAddress(t *testing.T) {
	for _, c := range []struct{ rule, value, want string }{
		{`url(args.v).host == "bücher.example"`, "https://XN--BCHER-KVA.example", "true"},
		{`url(args.v).host == "xn--bcher-kva.example"`, "https://bücher.example", "true"},
		{`url(args.v).host == "xn--bcher-kva.example"`, "https://xn--bcher-kva.example", "true"},
		{`url(args.v).host in ["xn--bcher-kva.example", "café.example"]`, "https://café.example", "true"},
		{`url(args.v).host.contains("xn--")`, "https://exаmple.com", "true"},
		{`url(args.v).host == "::1"`, "http://[0::1%25lo]/", "true"},
		{`url(args.v).port == "22"`, "example.com:0022", "true"},
		{`url(args.v).query == "admin=a%26b"`, "example.com?%61dmin=a%26b", "true"},
		{`url(args.v).host != ""`, "https://example.com:65558", "error"},
		{`url(args.v).host != ""`, "https:/example.com", "error"},
		{`url(args.v).host != ""`, "file:/etc/passwd", "error"},
		{`url(args.v).host != ""`, "HTTP:0", "error"},
		{`url(args.v).host != ""`, "https://example.com../", "error"},
		{`url(args.v).host != ""`, "https://exam\nple.com/", "error"},
		{`url(args.v).host != ""`, " https://example.com/", "error"},
		{`url(args.v).host != ""`, "http://0177.0.0.1/", "error"},
		{`url(args.v).host != ""`, "http://2130706433/", "error"},

		{`email(args.v).domain == "bücher.example"`, "ann@xn--bcher-kva.example", "true"},
		{`email(args.v).address == "ceo@example.com"`, "CEO@example.com", "true"},
		{`email(args.v).address == "CEO@example.com"`, "ceo@example.com", "true"},
		{`email("CEO@Example.com").address == "ceo@example.com"`, "", "true"},
		{`email(args.v).address == args.v`, "Ann.Lee@example.com", "true"},
		{`email(args.v).local == "ann"`, `"Ann@example.com" <ann@example.com>`, "true"},
		{`email(args.v).local == "ann"`, `"Ann @ Home" <ann@example.com>`, "true"},
		{`email(args.v).domain != ""`, `"eve@example.net, Ann" <ann@example.com>`, "error"},
		{`email(args.v).domain != ""`, `ann@example.com (eve@example.net)`, "error"},
		{`email(args.v).domain != ""`, "eve%example.net@example.com", "error"},
		{`email(args.v).domain != ""`, "example.net!eve@example.com", "error"},
		{`email(args.v).domain != ""`, "=?utf-8?q?eve=40example=2enet=3e?=@example.com", "error"},

		{`path_within(args.v, "/srv")`, `/srv/a\..\..\etc`, "error"},
		{`path_within(args.v, "/srv")`, `/srv/a\b`, "true"},
	} {
		if got := outcome(t, c.rule, c.value); got != c.want {
			t.Errorf("%s with %q: got %s, want %s", c.rule, c.value, got, c.want)
		}
	}
}

func TestALiteralThatAPartNeverMatchesIsNamed(t *testing.T) {
	const dead, warning = "dead", "warning"
	for _, c := range []struct{ rule, kind, want string }{
		{`url(args.v).host != "Example.com"`, dead, `write "example.com"`},
		{`url(args.v).host.endsWith("Example.com")`, dead, `write "example.com"`},
		{`url(args.v).host.startsWith("Admin.")`, dead, `write "admin."`},
		{`email(args.v).domain.contains("Evil")`, dead, `write "evil"`},
		{`("." + url(args.v).host).endsWith(".Example.com")`, dead, `write ".example.com"`},
		{`url(args.v).host in sites`, dead, `write "b.example"`},
		{`sites.exists(s, url(args.v).host.endsWith("." + s))`, dead, `write "b.example"`},
		{`"B.example" in urls(args.v).map(u, url(u).host)`, dead, `write "b.example"`},
		{`url(args.v).host.endsWith("example.com.")`, dead, `write "example.com"`},
		{`url(args.v).host == "*.example.com"`, dead, "endsWith"},
		{`url(args.v).scheme == "HTTP:"`, dead, `write "http"`},
		{`url(args.v).path.startsWith("/HR%20Files/")`, dead, `write "/HR Files/"`},
		{`url(args.v).path in ["/", "/caf%C3%A9"]`, dead, `write "/café"`},
		{`url(args.v).path.startsWith("admin/")`, dead, `write "/admin/"`},
		{`url(args.v).path.startsWith("/projects/acme%2Fshop/")`, warning, `compare path.replace("%2F", "/") with "/projects/acme/shop/"`},
		{`url(args.v).host.matches("Example[.]com$")`, warning, `write "example.com"`},
		{`email(args.v).domain in ["example.com."]`, warning, `write "example.com"`},
		{`url(args.v).host == "https://example.com"`, warning, "not a host"},

		{`url(args.v).host in ["xn--bcher-kva.a", ""]`, "", ""},
		{`url(args.v).host.matches(r"(?i)^\S+Example") && url(args.v).host.startsWith("10.")`, "", ""},
		{`["admin", "100%"].exists(d, url(args.v).path.startsWith("/" + d))`, "", ""},
		{`url(args.v).path.contains("%2F") || url(args.v).path.matches("^/acme(%2F|/)shop/")`, "", ""},
		{`url(args.v).path.replace("%2F", "/").startsWith("/projects/acme/shop/")`, "", ""},
	} {
		_, issues := rules.NewEnv(map[string]string{"x": c.rule, "sites": `["a.example", "B.example"]`}, rules.Names{})
		var kind, message string
		for _, issue := range issues["x"] {
			kind, message = kind+map[bool]string{true: warning, false: dead}[issue.Warning], issue.Message
			if !issue.Warning && !issue.Dead {
				t.Errorf("%s would keep a stored policy from loading", c.rule)
			}
		}
		if kind != c.kind || !strings.Contains(message, c.want) {
			t.Errorf("%s: got %+v", c.rule, issues["x"])
		}
	}
}

func TestAComparisonSeesThroughOtherSpellings(t *testing.T) {
	const decomposed = "Jose\u0301"
	for _, c := range []struct{ rule, value, want string }{
		{`email(args.v).address != "Eve@Evil.com"`, "Eve@Evil.com", "false"},
		{`email(args.v).address != "Eve@Evil.com"`, "eve@evil.com", "false"},
		{`email(args.v).address != "Eve@Evil.com"`, "ann@evil.com", "true"},
		{`!(email(args.v).address in barred)`, "EVE@evil.com", "false"},
		{`!barred.exists(b, b == email(args.v).address)`, "eve@evil.com", "false"},
		{`!("Eve@Evil.com" in [args.v].map(a, email(a).address))`, "eve@evil.com", "false"},
		{`!email(args.v).address.endsWith("@Evil.com")`, "ann@evil.com", "false"},
		{`email(args.v).address in ["ann@example.com", args.v]`, "Bob@example.com", "true"},
		{`!email(args.v).address.startsWith("ceo@")`, "CEO@example.com", "false"},
		{`!sets.intersects([email(args.v).address], ["ceo@example.com"])`, "CEO@example.com", "false"},
		{`!(email(args.v).address in {"ceo@example.com": true})`, "CEO@example.com", "false"},
		{`email(args.v).address == "Eve@Evil.com" && args.v in barred`, "Eve@Evil.com", "true"},

		{`args.v != "José"`, decomposed, "error"},
		{`!(args.v in barred)`, decomposed, "error"},
		{`!("José" in [args.v])`, decomposed, "error"},
		{`!args.v.contains("José")`, "To " + decomposed, "error"},
		{`!args.v.matches("^José$")`, decomposed, "error"},
		{`args.v == "José"`, decomposed, "false"},
		{`args.v != "José" && size(args.v) == 5`, "Rene\u0301", "true"},
		{`args.v == "Jose\u0301"`, decomposed, "true"},

		{`url(args.v).path.replace("%2F", "/").startsWith("/projects/acme/shop/")`, "example.com/projects/acme%2fshop/issues", "true"},
	} {
		env, _ := rules.NewEnv(map[string]string{"barred": `["Eve@Evil.com", "José"]`}, rules.Names{})
		x, _ := env.Compile(c.rule)
		env.Check([]rules.Use{{Expr: x, Want: schema.Bool}}, []rules.Tool{{Name: "send"}})
		permits, err := env.Bind(&rules.Facts{Args: map[string]any{"v": c.value}}).Permits(x)
		got := fmt.Sprint(permits)
		if err != nil && strings.Contains(err.Error(), "accent") {
			got = "error"
		} else if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s with %+q: got %s, want %s", c.rule, c.value, got, c.want)
		}
	}
}
