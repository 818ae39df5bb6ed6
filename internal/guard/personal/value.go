package personal

import "strings"

// longestValue bounds what is read as one setting's value.
const longestValue = 4096

// A value is what a setting is given, less its quotes.
type value struct {
	text  string
	start int
	// next is the byte after all that was read.
	next   int
	quoted bool
}

func (v value) end() int { return v.start + len(v.text) }

var isQuote = among("\"'`")

// valueAt reads the value that starts at a byte. It is quoted if a quote stands before that.
func (s *scan) valueAt(start int) value {
	t := s.text[:min(len(s.text), start+longestValue)]
	if start > 0 && isQuote(t[start-1]) {
		return quotedValue(t, start)
	}
	stop := start
	for stop < len(t) && t[stop] > ' ' && t[stop] < 0x7f && strings.IndexByte("\"'`,;", t[stop]) < 0 && !endsMarkup(t, stop) {
		stop++
	}
	return value{text: strings.TrimRight(t[start:stop], `.*)\`), start: start, next: stop}
}

// endsMarkup reports whether a closing tag starts at i, or a line break that is written \n and starts no word.
func endsMarkup(t string, i int) bool {
	return strings.HasPrefix(t[i:], "</") || isEscapedSpace(t, i) && (i+2 == len(t) || strings.IndexByte(` "-\`, t[i+2]) >= 0)
}

// quotedValue ends at a quote that is escaped as the opening one is, or else with the line.
func quotedValue(t string, start int) value {
	quote := t[start-1]
	level := backslashesBefore(t, start-1)
	stop := start
	for stop < len(t) && t[stop] != '\n' && (t[stop] != quote || backslashesBefore(t, stop) == 2*level+1) {
		stop++
	}
	return value{text: strings.TrimRight(t[start:stop], `\`), start: start, next: stop, quoted: true}
}

func backslashesBefore(t string, i int) int { return i - len(strings.TrimRight(t[:i], `\`)) }

// blockAt reads a YAML block, such as "|" with indented lines under it, if one starts at a byte.
func (s *scan) blockAt(at int) (_ value, ok bool) {
	t := s.text[:min(len(s.text), at+longestValue)]
	if at == len(t) || t[at] != '|' && t[at] != '>' {
		return value{}, false
	}
	lineEnd := while(t, at+1, among("+- \r"))
	if !strings.HasPrefix(t[lineEnd:], "\n ") {
		return value{}, false
	}
	start := while(t, lineEnd+1, among(" "))
	line := s.lineBefore(at)
	if start-lineEnd-1 <= while(line, 0, among(" -")) {
		return value{}, false
	}
	inLine := func(c byte) bool { return c != '\n' }
	stop := while(t, start, inLine)
	for indent := t[lineEnd:start]; strings.HasPrefix(t[stop:], indent); {
		stop = while(t, stop+1, inLine)
	}
	return value{text: strings.TrimRight(t[start:stop], " \r"), start: start, next: stop, quoted: true}, true
}

// elementAt reads the text of an XML element, if that starts at a byte and a closing tag follows it.
func (s *scan) elementAt(at int) (_ value, ok bool) {
	t := s.text[:min(len(s.text), at+longestValue)]
	start := while(t, at, among(" \t\r\n"))
	closing := "</"
	stopper := byte('<')
	if strings.HasPrefix(t[start:], "<![CDATA[") {
		start += len("<![CDATA[")
		closing = "]]>"
		stopper = ']'
	}
	stop := while(t, start, func(c byte) bool { return c != stopper && c != '<' && c != '>' })
	v := value{text: strings.TrimRight(t[start:stop], " \t\r\n"), start: start, next: stop, quoted: true}
	return v, strings.HasPrefix(t[stop:], closing)
}
