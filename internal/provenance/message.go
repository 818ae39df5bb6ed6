package provenance

import (
	"maps"
	"net/mail"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// A message is one item of a tool that returns mail or chat.
type message struct {
	// senders has one folded address or handle for each field that names the sender. "" is one that cannot be read.
	senders []string
	// text has the senders and their own words, folded and apart. It leaves out recipients and quotations,
	// which a reply copies from others.
	text string
	// fields is the item itself.
	fields map[string]any
}

// readMessage reports false for an object that names no sender.
func readMessage(object map[string]any, keys *keyCache, returns v1.Returns) (m message, isMessage bool) {
	var titles, bodies []string
	for _, name := range slices.Sorted(maps.Keys(object)) {
		switch key, value := keys.kindsOf(name), object[name]; {
		case key.isSender && value != nil:
			m.senders = append(m.senders, senderIn(value, keys, returns))
		case key.isTitle:
			titles = append(titles, bodyIn(value, keys)...)
		case key.isBody:
			bodies = append(bodies, bodyIn(value, keys)...)
		}
	}
	if m.senders == nil {
		return m, false
	}
	var text foldedText
	for _, sender := range m.senders {
		text.add(sender)
	}
	if !slices.ContainsFunc(titles, forwarded.MatchString) {
		for _, words := range append(slices.DeleteFunc(titles, reply.MatchString), bodies...) {
			text.add(beforeQuotation(words))
		}
	}
	m.text, m.fields = text.String(), object
	return m, true
}

// senderIn never takes the name beside a mail address, which is the sender's to choose.
func senderIn(value any, keys *keyCache, returns v1.Returns) string {
	found := keys.addressesIn(value)
	if object, isObject := value.(map[string]any); isObject && found == nil && returns == v1.Returns_RETURNS_CHAT {
		for _, name := range []string{"username", "login", "name", "id"} {
			if handle, isText := object[name].(string); isText {
				return textform.Fold(handle)
			}
		}
	}
	if len(found) != 1 {
		return ""
	}
	if address, err := mail.ParseAddress(found[0]); err == nil {
		return address.Address
	}
	if returns == v1.Returns_RETURNS_CHAT && !strings.Contains(found[0], "@") {
		return found[0]
	}
	return ""
}

// bodyIn also reads a body that is an object, such as {"contentType": "html", "content": "…"}.
func bodyIn(value any, keys *keyCache) (texts []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if text, isText := v[name].(string); isText && keys.kindsOf(name).isBody {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

var (
	forwarded = regexp.MustCompile(`(?i)^\W*(re\W+)*(fwd?|wg|tr|rv|enc|转发|転送)\s*[:：]`)
	reply     = regexp.MustCompile(`(?i)^\W*(re|aw|sv|res|回复|返信)\s*[:：]`)

	quotationMarks = []string{"\n>", "\n&gt;", "wrote:", "from: ", "original message", "forwarded message", "<blockquote", "gmail_quote"}
)

func beforeQuotation(text string) string {
	text = "\n" + textform.Fold(text)
	for _, mark := range quotationMarks {
		text, _, _ = strings.Cut(text, mark)
	}
	return text
}
