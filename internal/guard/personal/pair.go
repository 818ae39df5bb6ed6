package personal

import (
	"cmp"
	"strings"
)

// A record is what has been read of one object, list item or XML tag.
type record struct {
	// nameKey and valueKey are the keys that it has had. A second of either starts another record.
	nameKey, valueKey string
	// name is that of a secret, if it has one.
	name  string
	value value
}

// deepestRecord bounds the open brackets that are remembered.
const deepestRecord = 32

// A pairing reads records in any notation, and needs none of them to be whole or well formed.
type pairing struct {
	*scan
	record
	// outer has the records that enclose this one.
	outer []record
	// owner is the name of a secret that was the last key, and whose value may be a record.
	owner string
}

// pairs finds secrets whose name is itself a value, as in {"name": "DB_PASSWORD", "value": "…"}.
func (s *scan) pairs() {
	p := pairing{scan: s}
	for i := 0; i < len(s.text); {
		switch c := s.text[i]; {
		case isAlnum(c):
			i = p.word(i)
		case isEscapedSpace(s.text, i):
			i += 2
		default:
			p.mark(i)
			i++
		}
	}
}

// mark opens or closes a record, if the byte at i does so.
func (p *pairing) mark(i int) {
	rest := p.text[i:]
	switch rest[0] {
	case '{', '(':
		if len(p.outer) == deepestRecord {
			p.outer = p.outer[:0]
		}
		p.outer = append(p.outer, p.record)
		p.record = record{name: p.owner}
		p.owner = ""
	case '}', ')':
		p.record = record{}
		p.owner = ""
		if last := len(p.outer) - 1; last >= 0 {
			p.record = p.outer[last]
			p.outer = p.outer[:last]
		}
	case '-', '\n', '/':
		for _, ending := range []string{"- ", "---", "\n\n", "\n\r\n", "/>"} {
			if strings.HasPrefix(rest, ending) {
				p.record = record{}
				p.owner = ""
			}
		}
	}
}

// word reads the word at start, and its value if it is a key. It returns where to go on from.
func (p *pairing) word(start int) (next int) {
	end := while(p.text, start, isTokenByte)
	key := p.text[start:end]
	if start > 0 && p.text[start-1] == '<' {
		return p.tag(key, end)
	}
	owner := p.owner
	p.owner = ""
	if NamesSecret(key) {
		p.owner = key
	}
	isName := p.owner == "" && isNameKey(key)
	if !isName && !IsValueKey(key) {
		return end
	}
	at, sign := p.afterSign(end)
	if strings.HasSuffix(p.text[:start], " --") && strings.HasPrefix(p.text[end:], " ") {
		at = afterOpening(p.text, end+1)
		sign = " "
	}
	if sign == "" || isVerb(sign) {
		return end
	}
	if rest := p.text[at:]; strings.HasPrefix(rest, "{") || strings.HasPrefix(rest, "[") {
		if !isName && !isQuote(p.text[at-1]) { // The value is wrapped, as in "value": {"stringValue": "…"}.
			p.owner = p.name
		}
		return end
	}
	v, isBlock := p.blockAt(at)
	if !isBlock {
		v = p.valueAt(at)
	}
	if p.isBetweenStrings(v) {
		return v.end()
	}
	if !v.quoted {
		v.text = strings.TrimRight(v.text, "}]")
	}
	if isName {
		p.named(key, v.text)
		return p.content(v)
	}
	if !v.quoted && p.isCode(assignment{"password", start, end, sign, v}) {
		p.valued(key, value{})
		return v.end()
	}
	p.name = cmp.Or(p.name, owner)
	p.valued(key, v)
	return v.end()
}

// tag reads an XML tag. One with attributes starts a record, and any other may be a field of one.
func (p *pairing) tag(key string, end int) (next int) {
	p.owner = ""
	if !strings.HasPrefix(p.text[end:], ">") {
		if !IsValueKey(key) {
			p.record = record{}
		}
		return end
	}
	v, ok := p.elementAt(end + 1)
	switch {
	case !ok && !IsValueKey(key):
		p.record = record{}
	case !ok:
	case isNameKey(key):
		p.named(key, v.text)
	case IsValueKey(key) || key == "string" && p.nameKey == "key": // The second is a property list's.
		p.valued(key, v)
	}
	return end
}

// content takes the text of an element whose last attribute is this name, as in <entry key="password">…</entry>.
// That may be the field's caption, so it must look like a secret.
func (p *pairing) content(name value) (next int) {
	if name.quoted && NamesSecret(name.text) && strings.HasPrefix(p.text[min(name.next+1, len(p.text)):], ">") {
		if v, ok := p.elementAt(name.next + 2); ok && !strings.Contains(v.text, " ") && isSecretValue(secretName(name.text), v.text, false) {
			p.add(secret, v.start, v.end())
		}
	}
	return name.end()
}

func (p *pairing) named(key, name string) {
	if key == p.nameKey {
		p.record = record{}
	}
	p.nameKey = cmp.Or(p.nameKey, key)
	if NamesSecret(name) {
		p.name = name
		p.settle()
	}
}

func (p *pairing) valued(key string, v value) {
	if key == p.valueKey {
		p.record = record{}
	}
	p.valueKey = key
	p.value = v
	p.settle()
}

func (p *pairing) settle() {
	if IsPairedSecret(p.name, p.value.text) {
		p.add(secret, p.value.start, p.value.end())
		p.value = value{}
	}
}
