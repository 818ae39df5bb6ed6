package rules

import (
	"encoding/json"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A source is the text of one message, split by what it can do for a value.
type source struct {
	// vouched holds the trusted fields of a result, folded. They count only if the result is ok.
	vouched string
	// passed holds the arguments of the message's calls, loosened.
	passed string
}

// separator parts values in a source. It is not UTF-8, so no value can reach across it.
const separator = "\xff"

func (p *Past) readSources() []source {
	for i := len(p.sources); i < len(p.history.Messages); i++ {
		var s source
		m := p.history.Messages[i]
		call, isResult := p.history.CallOf(i)
		switch {
		case m.Role == v1.Role_ROLE_ASSISTANT:
			var passed looseText
			for _, c := range m.ToolCalls {
				eachText(parseFields(c.Arguments), passed.add)
			}
			s.passed = passed.String()
		case isResult && !p.history.Untrusted(i):
			if tool := p.declaration(call.Proposal.Tool); len(tool.Trusted) > 0 {
				s.vouched = trustedText(tool, m.Text)
			}
		}
		p.sources = append(p.sources, s)
	}
	return p.sources
}

// trustedText returns the folded text of a result's trusted fields.
func trustedText(tool *v1.Tool, result string) string {
	var text foldedText
	if whollyTrusted(tool) {
		eachText(parseFields(result), text.add)
		return text.String()
	}
	trustOf(tool).visitScalars(parseFields(result), func(scalar any, trusted bool) {
		if trusted {
			eachText(scalar, text.add)
		}
	})
	return text.String()
}

// A foldedText gathers texts, folded and apart.
type foldedText struct{ all strings.Builder }

func (t *foldedText) add(text string) {
	t.all.WriteString(fold(text))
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
		if text, ok := scalarText(parseNumber(string(v))); ok {
			visit(text)
		} else {
			visit(string(v))
		}
	case string:
		visit(v)
	}
}

func (p *Past) fromUser(s *search, value string) bool { return p.speaker(s, value) >= 0 }

// speaker returns the first user or system message that has the value, or -1. It reads no tool
// results, which are most of a history.
func (p *Past) speaker(s *search, value string) int {
	for i := len(p.said); i < len(p.history.Messages); i++ {
		m, said := p.history.Messages[i], ""
		if (m.Role == v1.Role_ROLE_USER || m.Role == v1.Role_ROLE_SYSTEM) && !p.history.Untrusted(i) {
			said = fold(m.Text)
		}
		p.said = append(p.said, said)
	}
	return slices.IndexFunc(p.said, func(said string) bool { return said != "" && s.stands(value, said) })
}

func (p *Past) fromTrustedField(s *search, value string) bool { return p.voucher(s, value) >= 0 }

// voucher returns the result that has the value in a trusted field, or -1. It stops at the first
// call that was given the value: any later result may be an echo.
func (p *Past) voucher(s *search, value string) int {
	loose := loosen(value)
	for i, source := range p.readSources() {
		if s.stands(loose, source.passed) {
			break
		}
		if s.stands(value, source.vouched) && p.OK(i) {
			return i
		}
	}
	return -1
}
