package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// maxFaults keeps a reply small when a long list is wrong throughout.
const maxFaults = 100

var (
	english = message.NewPrinter(language.English)
	escaper = strings.NewReplacer("~", "~0", "/", "~1")
)

func escape(key string) string { return escaper.Replace(key) }

func pointer(keys []string) string {
	var b strings.Builder
	for _, key := range keys {
		b.WriteString("/" + escape(key))
	}
	return b.String()
}

// faultAt makes a sentence of a problem such as "is required".
func faultAt(path, problem string) *Fault {
	if path == "" {
		return &Fault{Message: "The argument object " + problem + "."}
	}
	return &Fault{path, fmt.Sprintf("The argument %.200q %s.", path[1:], problem)}
}

func tidy(faults []Fault) []Fault {
	slices.SortFunc(faults, func(a, b Fault) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message)) })
	faults = slices.Compact(faults)
	return faults[:min(len(faults), maxFaults)]
}

// firstAtEachPath joins lists of faults, leaving out those of an argument that an earlier list has named.
func firstAtEachPath(lists ...[]Fault) (faults []Fault) {
	named := map[string]bool{}
	for _, list := range lists {
		faults = append(faults, slices.DeleteFunc(slices.Clone(list), func(f Fault) bool { return named[f.Path] })...)
		for _, f := range list {
			named[f.Path] = true
		}
	}
	return faults
}

func withoutLocation(text string) string {
	return strings.NewReplacer(location, "", "mem:///", "").Replace(text)
}

// unsafeJSON finds what a schema may not hold: a repeated key or an intractable number.
func unsafeJSON(text string) *Fault {
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	for {
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return &Fault{string(decoder.StackPointer()), "the schema is not valid JSON: " + strings.TrimPrefix(err.Error(), "jsontext: ")}
		case token.Kind() == '0' && !Tractable(token.String()):
			return &Fault{string(decoder.StackPointer()), fmt.Sprintf("a number in the schema has more than %d digits", maxNumber)}
		}
	}
}

// violations flattens a validator's error tree. Each message lacks its subject: "must be a string".
func violations(err error) []Fault {
	e, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []Fault{{Message: "cannot be checked: " + err.Error()}}
	}
	path := pointer(e.InstanceLocation)
	each := func(keys []string, problem string) (faults []Fault) {
		for _, key := range slices.Sorted(slices.Values(keys))[:min(len(keys), maxFaults)] {
			faults = append(faults, Fault{path + "/" + escape(key), problem})
		}
		return faults
	}
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		var faults []Fault
		slices.SortStableFunc(e.Causes, func(a, b *jsonschema.ValidationError) int {
			return slices.Compare(a.InstanceLocation, b.InstanceLocation)
		})
		for _, cause := range e.Causes {
			if len(faults) < maxFaults {
				faults = append(faults, violations(cause)...)
			}
		}
		if len(faults) > 0 {
			return faults
		}
	case innerFaults:
		faults := make([]Fault, len(k))
		for i, f := range k {
			faults[i] = Fault{path + f.Path, f.Message}
		}
		return faults
	case *kind.AnyOf, *kind.OneOf:
		if len(e.Causes) > 0 {
			return closestBranch(path, e.Causes)
		}
	case *kind.Required:
		return each(k.Missing, "is required")
	case *kind.DependentRequired:
		return each(k.Missing, fmt.Sprintf("is required when %q is given", k.Prop))
	case *kind.Dependency:
		return each(k.Missing, fmt.Sprintf("is required when %q is given", k.Prop))
	case *kind.AdditionalProperties:
		return each(k.Properties, notAParameter)
	case *kind.PropertyNames:
		return each([]string{k.Property}, "has a name that is not allowed")
	}
	return []Fault{{path, describe(e.ErrorKind)}}
}

const (
	wrongType     = "must be of type "
	notAParameter = "is not a parameter of this tool"
)

// closestBranch reports the alternative that the caller most likely meant: one of the right
// type, with the right discriminator, and then with the fewest faults.
func closestBranch(path string, branches []*jsonschema.ValidationError) []Fault {
	var best []Fault
	var bestScore int
	var types []string
	for _, branch := range branches {
		faults := violations(branch)
		if wanted, ok := strings.CutPrefix(faults[0].Message, wrongType); ok && len(faults) == 1 && faults[0].Path == path {
			types = append(types, wanted)
			continue
		}
		score := len(faults)
		if slices.ContainsFunc(faults, func(f Fault) bool { return strings.HasPrefix(f.Message, "must be exactly") }) {
			score += maxFaults
		}
		if best == nil || score < bestScore {
			best = faults
			bestScore = score
		}
	}
	if best == nil {
		return []Fault{{path, wrongType + strings.Join(slices.Compact(types), " or ")}}
	}
	return best
}

func describe(k jsonschema.ErrorKind) string {
	switch k := k.(type) {
	case *kind.Type:
		return wrongType + strings.Join(k.Want, " or ")
	case *kind.Enum:
		return "must be one of " + shown(k.Want)
	case *kind.Const:
		return "must be exactly " + shown(k.Want)
	case *kind.Format:
		if k.Want == "regex" {
			return "must be a regular expression: " + k.Err.Error()
		}
		return "must be in the format " + k.Want + formatExamples[k.Want]
	case *kind.Pattern:
		return "must match the pattern " + k.Want
	case *kind.Minimum:
		return "must be at least " + decimal(k.Want)
	case *kind.Maximum:
		return "must be at most " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be more than " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + decimal(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + decimal(k.Want)
	case *kind.MinLength:
		return fmt.Sprintf("must have a length of at least %d", k.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("must have a length of at most %d", k.Want)
	case *kind.MinItems:
		return fmt.Sprintf("must have %d or more items", k.Want)
	case *kind.MaxItems:
		return fmt.Sprintf("must have %d or fewer items", k.Want)
	case *kind.FalseSchema:
		return "is not allowed"
	case *kind.Not:
		return "has a value that the schema excludes"
	}
	return "breaks the schema: " + withoutLocation(k.LocalizedString(english))
}

var formatExamples = map[string]string{
	"date":      " (YYYY-MM-DD)",
	"date-time": " (YYYY-MM-DDThh:mm:ss with Z or an offset)",
	"time":      " (hh:mm:ss with Z or an offset)",
	"duration":  " (ISO 8601, such as PT2H)",
}

func shown(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		return "the values in the schema"
	}
	return fmt.Sprintf("%.500s", text)
}

func decimal(r *big.Rat) string {
	digits, _ := r.FloatPrec()
	return r.FloatString(digits)
}
