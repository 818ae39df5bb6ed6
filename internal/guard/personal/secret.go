package personal

import (
	"slices"
	"strings"
)

// A tokenForm is a kind of key that its issuer marks with a prefix.
type tokenForm struct {
	prefix   string
	shortest int // of the whole
}

var tokenForms = []tokenForm{
	{"ilk_", 30},               // Interlock
	{"AKIA", 20}, {"ASIA", 20}, // AWS
	{"AIza", 39}, {"ya29.", 30}, {"GOCSPX-", 30}, // Google
	{"ghp_", 36}, {"gho_", 36}, {"ghu_", 36}, {"ghs_", 36}, {"ghr_", 36}, {"github_pat_", 40}, {"glpat-", 26}, // GitHub, GitLab
	{"xoxb-", 20}, {"xoxp-", 20}, {"xoxa-", 20}, {"xoxs-", 20}, {"xapp-", 20}, // Slack
	{"sk-", 23}, {"hf_", 30}, {"gsk_", 30}, {"xai-", 30}, // model providers
	{"sk_live_", 20}, {"sk_test_", 20}, {"rk_live_", 20}, {"rk_test_", 20}, {"whsec_", 26}, {"shpat_", 30}, // Stripe, Shopify
	{"npm_", 36}, {"pypi-", 50}, {"dop_v1_", 40}, {"SG.", 60}, {"hvs.", 28}, // registries, DigitalOcean, SendGrid, Vault
	{"eyJ", 40}, // a JSON Web Token
}

func isTokenByte(c byte) bool { return isAlnum(c) || c == '_' || c == '-' || c == '.' }

func (s *scan) secrets() {
	t := s.text
	if name := secretName(s.label); name != "" && isSecretValue(name, t, true) {
		s.add(secret, 0, len(t))
		return
	}
	// No value is sought for a name before taken, which is the end of the last one that was read.
	hasName := false
	taken := 0
	for start, end := s.nextWord(0); start < end; start, end = s.nextWord(end) {
		word := strings.TrimRight(t[start:end], ".")
		if isToken(word) {
			s.add(secret, start, start+len(word))
		}
		name := secretName(word)
		if equalsAny(word, "key") { // "API key" is two words.
			name = secretName(t[max(0, start-len("encryption ")) : start+len(word)])
		}
		hasName = hasName || name != ""
		switch {
		case start < taken:
		case name != "":
			taken = s.setting(name, start, end)
		case word == "Bearer" || word == "bearer" || word == "Basic":
			taken = s.credentials(end)
		}
	}
	if hasName {
		s.pairs()
	}
	s.each("://", s.urlPassword)
	s.each("-----BEGIN ", s.privateKey)
}

// nextWord returns the bytes of the first word from i on. At the end of the text they are equal.
func (s *scan) nextWord(i int) (start, end int) {
	for i < len(s.text) && !isAlnum(s.text[i]) {
		if isEscapedSpace(s.text, i) {
			i++
		}
		i++
	}
	return i, while(s.text, i, isTokenByte)
}

func isToken(word string) bool {
	if len(word) < 20 {
		return false
	}
	i := slices.IndexFunc(tokenForms, func(f tokenForm) bool { return len(word) >= f.shortest && strings.HasPrefix(word, f.prefix) })
	if i < 0 {
		return false
	}
	switch prefix := tokenForms[i].prefix; prefix {
	case "eyJ":
		return strings.Count(word, ".") >= 2
	case "AKIA", "ASIA":
		return len(word) == 20 && while(word, 0, func(c byte) bool { return isDigit(c) || isUpper(c) }) == 20
	default: // "sk-learn-is-a-python-library" is no key.
		return looksRandom(word[len(prefix):])
	}
}

// looksRandom is true of text with a digit or a capital after its first character.
func looksRandom(text string) bool {
	return len(text) > 1 && strings.ContainsFunc(text[1:], func(r rune) bool { return '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' })
}

func (s *scan) urlPassword(at int) int {
	from := at + len("://")
	end := while(s.text, from, func(c byte) bool { return c > ' ' && strings.IndexByte(`/?#"`, c) < 0 })
	user := s.text[from : from+max(0, strings.LastIndexByte(s.text[from:end], '@'))]
	if colon := strings.IndexByte(user, ':'); colon >= 0 && isSecretValue("password", user[colon+1:], true) {
		s.add(secret, from+colon+1, from+len(user))
	}
	return end - 1
}

// privateKey takes a PEM block, or what there is of one that was cut short.
func (s *scan) privateKey(at int) int {
	t := s.text
	header := while(t, at+len("-----BEGIN "), func(c byte) bool { return isAlnum(c) || c == ' ' })
	if !strings.Contains(t[at:header], "PRIVATE KEY") {
		return header
	}
	end := len(t)
	if i := strings.Index(t[header:], "-----END "); i >= 0 {
		end = while(t, header+i+len("-----END "), func(c byte) bool { return isAlnum(c) || c == ' ' })
		end = while(t, end, func(c byte) bool { return c == '-' })
	}
	s.add(secret, at, end)
	return end
}
