package guard

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock-pdp/interlock/internal/script"
)

// Fields names the result fields whose values are sensitive.
type Fields struct {
	names []string
	// written finds them in a result that is not JSON, such as Python's repr, YAML or "Salary: 84,500".
	written *regexp.Regexp
}

// NewFields matches names whatever their letter case.
func NewFields(names []string) *Fields {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = regexp.QuoteMeta(name)
	}
	const value = `(?:\w+\()?(?:'([^'\n]*)'|"([^"\n]*)"|\[([^\]\n]*)\]|\{([^}\n]*)\}|((?:[^\n,;|})\]<]|,\d)+))`
	return &Fields{names, regexp.MustCompile(`(?i)(?:^|[^\pL\d_])(` + strings.Join(quoted, "|") + `)["'*]*[ \t]*[:=>][ \t*]*` + value)}
}

// values holds sensitive values in the forms in which an answer may give them.
type values struct {
	texts   []string
	numbers map[uint64]bool
	// digits has those of each long number, to be found however they are grouped, and lengths their counts.
	digits  map[string]bool
	lengths uint64
}

// shortestDigits is the least that identifies a value without its marks. 12.5 is not 125.
const shortestDigits = 4

// Each visits the values that a result holds in the fields, each with its field's name in lower case.
func (f *Fields) Each(result string, visit func(field, value string)) {
	if !f.mayBeIn(result) && !strings.Contains(result, `\`) { // JSON may spell a name with escapes.
		return
	}
	eachText(result, func(text string, path []string) {
		for _, name := range path {
			if text != "" && f.Has(name) {
				visit(strings.ToLower(name), text)
			}
		}
		if !strings.ContainsAny(text, ":=>") || !f.mayBeIn(text) {
			return
		}
		for _, match := range f.written.FindAllStringSubmatch(text, -1) {
			for _, value := range writtenValues(match[2:]) {
				visit(strings.ToLower(match[1]), value)
			}
		}
	})
}

// Sensitive finds these values of sensitive fields, in the forms in which an answer may give them.
func Sensitive(found []string) Finder {
	v := &values{numbers: map[uint64]bool{}, digits: map[string]bool{}}
	for _, value := range found {
		v.add(value)
	}
	const what = "the value of a sensitive field"
	phrases := NewPhrases(v.texts).Finder(what, redacted)
	return func(text, label string) []Hit { return append(phrases(text, label), v.findNumbers(text, what)...) }
}

// Has reports whether a name is one of the fields.
func (f *Fields) Has(name string) bool {
	return slices.ContainsFunc(f.names, func(field string) bool { return strings.EqualFold(field, name) })
}

// mayBeIn spares most texts the regular expression.
func (f *Fields) mayBeIn(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(f.names, func(field string) bool { return strings.Contains(text, strings.ToLower(field)) })
}

var nextField = regexp.MustCompile(`\s+\w+=.*`)

// writtenValues takes the groups of a value in Fields.written: two of text, a list, an object, and a bare value.
func writtenValues(groups []string) []string {
	found := []string{groups[0] + groups[1]}
	for item := range strings.SplitSeq(groups[2]+groups[3], ", ") {
		found = append(found, item[strings.IndexByte(item, ':')+1:])
	}
	bare := strings.TrimSpace(nextField.ReplaceAllString(groups[4], ""))
	if !slices.Contains([]string{"none", "null", "true", "false"}, strings.ToLower(bare)) {
		found = append(found, bare)
	}
	return slices.DeleteFunc(found, func(value string) bool { return value == "" })
}

func (v *values) add(value string) {
	if number, err := strconv.ParseFloat(value, 64); err == nil && strings.ContainsAny(value, "eE") {
		value = strconv.FormatFloat(number, 'f', -1, 64)
	}
	var figures []figure
	var digits []byte
	eachFigure(value, func(f figure) {
		figures = append(figures, f)
		digits = f.appendDigits(digits)
	})
	hasLetters := strings.ContainsFunc(value, func(r rune) bool { return script.IsWord(r) && script.Digit(r) == 0 })
	if hasLetters || len(figures) > 1 {
		v.texts = append(v.texts, value)
	}
	// A short figure in text, as in "Grade 3", is not the value. A long one, as in "84,500 USD", is.
	if len(figures) != 1 || hasLetters && len(digits) < shortestDigits {
		if len(digits) > len(value)/2 {
			v.addDigits(string(digits))
		}
		return
	}
	v.addDigits(string(digits))
	readings := figures[0].readings(nil)
	if !hasLetters && !strings.ContainsAny(value, ",_") { // JSON's 84.500 is not 84,500.
		readings = readings[max(0, len(readings)-1):]
	}
	for _, r := range readings {
		v.numbers[key(r.value)] = true
		if r.value >= 1000 && r.value < 1e15 {
			for _, near := range []float64{math.Floor(r.value), math.Round(r.value)} {
				v.numbers[key(near)] = true
				v.addDigits(strconv.FormatFloat(near, 'f', 0, 64))
			}
			v.addDigits(strconv.FormatFloat(math.Round(r.value*100), 'f', 0, 64))
		}
	}
}

func (v *values) addDigits(digits string) {
	if len(digits) >= shortestDigits && len(digits) <= longestFigure {
		v.digits[digits] = true
		v.lengths |= 1 << len(digits)
	}
}

func (v *values) findNumbers(text, what string) (hits []Hit) {
	if len(v.numbers) == 0 && v.lengths == 0 {
		return nil
	}
	// digits and starts are those of the latest figures that only a space or a dash parts.
	type start struct{ inText, inDigits int }
	var starts []start
	var digits []byte
	var readings []reading
	end := 0
	eachFigure(text, func(f figure) {
		if !isJoint(text[end:f.start]) {
			starts = starts[:0]
			digits = digits[:0]
		}
		starts = append(starts, start{f.start, len(digits)})
		digits = f.appendDigits(digits)
		end = f.end
		readings = f.readings(readings[:0])
		factor, scaledEnd := f.scale(text)
		for _, r := range readings {
			if v.numbers[key(r.value*factor)] {
				hits = append(hits, Hit{f.start, scaledEnd, what, redacted})
			} else if v.numbers[key(r.value)] {
				hits = append(hits, Hit{f.start, f.end, what, redacted})
			}
		}
		last := len(starts) - 1
		if len(readings) > 0 && readings[0].unit < 1 { // Alone, 845.00 is not 84500.
			last--
		}
		for i := last; i >= 0 && v.lengths>>(len(digits)-starts[i].inDigits) != 0; i-- {
			if tail := digits[starts[i].inDigits:]; v.lengths>>len(tail)&1 != 0 && v.digits[string(tail)] {
				hits = append(hits, Hit{starts[i].inText, f.end, what, redacted})
			}
		}
	})
	return hits
}

func isJoint(between string) bool {
	return between != "" && len(between) <= 6 && !strings.ContainsFunc(between, func(r rune) bool {
		return !script.IsGap(r) && !script.IsDash(r) && !script.IsHidden(r) && !strings.ContainsRune("/(),", r)
	})
}
