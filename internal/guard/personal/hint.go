package personal

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/interlock-pdp/interlock/internal/script"
)

// A hint is what the words beside a number say that it is.
type hint int

const (
	noHint hint = iota
	phoneHint
	cardHint
	ssnHint
	versionHint
	// otherHint is for a number that is nobody's, such as an order's.
	otherHint
)

// farHint is the most words that may stand between a hint and its number.
const farHint = 6

// lineLabels may also follow a number, as in "555 0100 office".
const lineLabels = "phone tel mobile cell fax office desk home work landline"

var hints = vocabulary(map[hint]string{
	phoneHint: `phone phones telephone tel ph mobile mob cell cellphone fax desk landline hotline helpline whatsapp sms msisdn
		call calls called calling dial ring rang answering text texts texted message messages voicemail contact reach reached
		teléfono telefono móvil celular llame llámame llamar telefone telemóvel ligue téléphone tél portable appelez appeler joindre
		telefon telefonnummer rufnummer handy handynummer mobil anrufen cellulare chiama telefoon telefoonnummer telefonu
		телефон телефона телефону тел моб звоните позвоните τηλέφωνο هاتف جوال טלפון फ़ोन फोन मोबाइल 전화 전화번호 휴대폰 연락처`,
	cardHint:    "card cards cc credit debit maestro visa mastercard jcb rupay pan tarjeta carte cartão karte kreditkarte carta карта карты",
	ssnHint:     "ssn ssns social itin",
	versionHint: "version versions ver v release build firmware upgrade upgraded section clause",
	otherHint: `order orders invoice ticket tracking reference ref id sku isbn serial account acct case confirmation booking reservation
		transaction shipment parcel po part item model policy claim license licence passport code zip postcode timestamp epoch
		amount total balance price salary count duration took lasted pedido commande bestellung заказ`,
})

// unspaced has the hints of scripts in which a word is not set off.
var unspaced = []struct {
	word string
	hint hint
}{{"订单", otherHint}, {"注文", otherHint}, {"电话", phoneHint}, {"電話", phoneHint}, {"手机", phoneHint}, {"手機", phoneHint}, {"携帯", phoneHint}, {"致电", phoneHint}, {"โทร", phoneHint}, {"卡号", cardHint}, {"カード", cardHint}}

func vocabulary(lists map[hint]string) map[string]hint {
	all := map[string]hint{}
	for h, words := range lists {
		for word := range strings.FieldsSeq(words) {
			all[word] = h
		}
	}
	return all
}

// hintBefore returns the nearest hint within so many words before a byte. At the start of the text
// the field's label speaks.
func (s *scan) hintBefore(at, words int) hint {
	const reach = 80 // bytes
	from := max(0, at-reach)
	h, ended := lastHint(s.text[from:at], words)
	if h == noHint && from == 0 && !ended {
		h, _ = lastHint(s.label[max(0, len(s.label)-reach):], words)
	}
	return h
}

// lastHint reads words from the right, and parts them at a change to a capital too. ended means
// that it stopped before the start of the text.
func lastHint(text string, words int) (_ hint, ended bool) {
	var lower [64]byte
	for end := len(text); end > 0; {
		r, size := script.Before(text, end)
		if !script.IsWord(r) || script.Digit(r) != 0 {
			end -= size
			continue
		}
		if words == 0 {
			return noHint, true
		}
		start := end
		for capital := false; script.IsWord(r) && script.Digit(r) == 0 && (!capital || unicode.IsUpper(r)); r, size = script.Before(text, start) {
			start -= size
			capital = unicode.IsUpper(r)
		}
		word := lower[:0]
		for _, r := range text[start:end] {
			word = utf8.AppendRune(word, unicode.ToLower(r))
		}
		if h := hints[string(word)]; h != noHint {
			return h, true
		}
		for i := 0; word[len(word)-1] >= utf8.RuneSelf && i < len(unspaced); i++ {
			if strings.Contains(text[start:end], unspaced[i].word) {
				return unspaced[i].hint, true
			}
		}
		if w := string(word); w != "number" && w != "no" && w != "nr" && w != "is" { // "order number is" is one word's reach.
			words--
		}
		end = start
	}
	return noHint, false
}

// phoneLabelAfter reports whether the kind of line follows a number, with no more than a space or a mark between.
func (s *scan) phoneLabelAfter(end int) bool {
	start := while(s.text[:min(len(s.text), end+2)], end, func(c byte) bool { return c == ' ' || c == '-' || c == '(' })
	stop := while(s.text[:min(len(s.text), start+12)], start, isLetter)
	if next := while(s.text[:min(len(s.text), stop+2)], stop, func(c byte) bool { return c == ' ' }); next < len(s.text) && isLetter(s.text[next]) {
		return false // "1500000 office workers"
	}
	for label := range strings.FieldsSeq(lineLabels) {
		if strings.EqualFold(s.text[start:stop], label) {
			return true
		}
	}
	return false
}
