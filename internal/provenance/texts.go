package provenance

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// separator parts values in a source. It is not UTF-8, so no value can reach across it.
const separator = "\xff"

// A foldedText gathers texts, folded and apart.
type foldedText struct{ all strings.Builder }

func (t *foldedText) add(text string) {
	t.all.WriteString(textform.Fold(text))
	t.all.WriteString(separator)
}

func (t *foldedText) String() string { return t.all.String() }

// A looseText gathers the readings of texts, apart.
type looseText struct{ all strings.Builder }

func (t *looseText) add(text string) {
	for _, reading := range readings(text) {
		t.all.WriteString(reading)
		t.all.WriteString(separator)
	}
}

func (t *looseText) String() string { return t.all.String() }

// eachText visits the keys, texts and numbers of a value.
func eachText(value any, visit func(text string)) {
	switch v := value.(type) {
	case map[string]any:
		for key, child := range v {
			visit(key)
			eachText(child, visit)
		}
	case []any:
		for _, item := range v {
			eachText(item, visit)
		}
	case json.Number:
		visit(plainNumber(v))
	case string:
		visit(v)
	}
}

// plainNumber writes a number as rules do, in plain decimal: 1.20e3 is 1200. One that is too large
// for rules to read stays as it is.
func plainNumber(number json.Number) string {
	written := string(number)
	if n, err := strconv.ParseInt(written, 10, 64); err == nil {
		return strconv.FormatInt(n, 10)
	}
	if !schema.Tractable(written) {
		return written
	}
	var d apd.Decimal
	if _, _, err := d.SetString(written); err != nil {
		return written
	}
	d.Reduce(&d)
	plain := d.Text('f')
	if isWhole := d.Exponent >= 0; isWhole && !fitsIn64Bits(plain) {
		return written
	}
	return plain
}

func fitsIn64Bits(whole string) bool {
	_, signedErr := strconv.ParseInt(whole, 10, 64)
	_, unsignedErr := strconv.ParseUint(whole, 10, 64)
	return signedErr == nil || unsignedErr == nil
}
