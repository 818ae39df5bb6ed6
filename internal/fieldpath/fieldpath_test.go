package fieldpath_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/interlock-pdp/interlock/internal/fieldpath"
)

func TestSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"contacts.email": {"contacts.email", "contacts[].email", "contacts[*].email[]", "$.contacts.email", ".contacts[].email", `$['contacts']["email"]`},
		"$.email":        {"$.email", ".email", "[].email", "$[*].email", "email[]"},
		"*.iban":         {"*.iban", "$.*.iban"},
		`$["a.b"]`:       {`["a.b"]`, `$.['a.b']`},
		`a["*"].*`:       {`a["*"].*`},
		`["$ref"].id`:    {"$ref.id"},
	} {
		for _, text := range spellings {
			if path, err := fieldpath.Parse(text); err != nil || path.Bare || fieldpath.Write(path.Steps) != want {
				t.Errorf("%s: got %+v, %v", text, path, err)
			}
		}
	}
	for _, name := range []string{"email", "First Name", "$id", "@type", "a/b"} {
		if path, err := fieldpath.Parse(name); err != nil || !path.Bare || path.Steps[0].Key != name {
			t.Errorf("%s: got %+v, %v", name, path, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"": "write a name", "$": "write a name", "[]": "write a name", "a..b": "write a name", "$..b": "write a name", "a.": "write a name",
		"a[b]": "write a name", `["a]`: "write a name", "a[]b": "write a name",
		"user_*": "globs", "**.email": "globs", "a.b?": "globs", "a[0].b": "no index", "/a/b": "with dots",
	} {
		if _, err := fieldpath.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	step := rapid.OneOf(
		rapid.Just(fieldpath.Step{Any: true}),
		rapid.Map(rapid.OneOf(rapid.String(), rapid.StringMatching(`[a$.*'"\[\]\\/]{0,4}`)), func(key string) fieldpath.Step { return fieldpath.Step{Key: key} }))
	rapid.Check(t, func(t *rapid.T) {
		steps := rapid.SliceOfN(step, 1, 4).Draw(t, "steps")
		if path, err := fieldpath.Parse(fieldpath.Write(steps)); err != nil || path.Bare || !slices.Equal(path.Steps, steps) {
			t.Fatalf("%s: got %+v, %v", fieldpath.Write(steps), path, err)
		}
	})
}
