package personal

import (
	"encoding/binary"
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// onlyLooksLikeEmail reports whether the text from start to end, with its @ at at, is a login on a
// host, a package's version or code.
func (s *scan) onlyLooksLikeEmail(start, at, end int) bool {
	user := s.text[start:at]
	host := s.text[at+1 : end]
	after := s.text[end:]
	hasPath := len(after) > 1 && after[1] > ' ' && (after[0] == ':' || after[0] == '/')
	switch {
	case hasPath && (user == "git" || user == "hg"):
		return true
	case strings.HasPrefix(after, ":~") || strings.HasPrefix(after, ":/"): // scp, rsync, or a shell's prompt
		return true
	case startsWithVersion(host):
		return true
	case strings.HasPrefix(after, "("): // a@b.transpose()
		_, isPublic := publicsuffix.PublicSuffix(strings.ToLower(host))
		return !isPublic && (strings.HasPrefix(after, "()") || strings.Count(host, ".") == 1 && len(user) <= 2)
	}
	line := s.lineBefore(start)
	return isLoginInURL(line, user) || isLoginCommand(line)
}

// startsWithVersion is true of what follows the @ in react@19.0.0-rc.next.
func startsWithVersion(host string) bool {
	host = strings.TrimPrefix(host, "v")
	major := while(host, 0, isDigit)
	return major > 0 && host[major] == '.' && isDigit(host[major+1])
}

// isLoginInURL reports whether word, after this line, is an SSH URL's user or a password that counts as a secret.
func isLoginInURL(line, word string) bool {
	at := strings.LastIndex(line, "://")
	if at < 0 {
		return false
	}
	scheme := line[:at]
	user := line[at+len("://"):]
	if user == "" {
		return endsWithAny(scheme, "ssh", "sftp", "scp", "rsync")
	}
	isName := while(user, 0, func(c byte) bool { return isTokenByte(c) || c == '%' }) == len(user)-1
	return isName && strings.HasSuffix(user, ":") && isSecretValue("password", word, true)
}

// isLoginCommand reports whether a line ends with ssh or sftp and their options, so that a login comes next.
func isLoginCommand(line string) bool {
	if !strings.HasSuffix(line, " ") || !strings.Contains(line, "ssh ") && !strings.Contains(line, "sftp ") {
		return false
	}
	words := strings.Fields(line)
	for i := len(words) - 1; i >= 0; i-- {
		switch word := words[i][strings.LastIndexAny(words[i], "`\"'(")+1:]; {
		case word == "ssh" || word == "sftp":
			return true
		case strings.HasPrefix(word, "-"):
		case i > 0 && len(words[i-1]) == 2 && words[i-1][0] == '-' && strings.IndexByte("iopPFJLRD", words[i-1][1]) >= 0: // an option's value
		default:
			return false
		}
	}
	return false
}

// isNetmask is true of an address such as 255.255.255.0.
func isNetmask(a netip.Addr) bool {
	if !a.Is4() {
		return false
	}
	bytes := a.As4()
	hosts := ^binary.BigEndian.Uint32(bytes[:])
	return bytes[0] == 0xff && hosts&(hosts+1) == 0
}

// hostWords end the names that are compared with an address, or that stand before one.
var hostWords = []string{"ip", "ips", "ipv4", "addr", "address", "host", "hostname", "src", "dst", "source", "dest", "server", "client", "peer", "remote", "gateway", "dns", "proxy"}

// afterVersion is what follows a version in the name of a file or a release.
var afterVersion = strings.Fields(".tar .tgz .zip .whl .jar .gem .nupkg .dist-info .egg .post .dev .RELEASE .Final -cp3 -py2 -py3 -alpha -beta -rc -SNAPSHOT -generic -microsoft")

// isVersion reports whether four numbers that would make an address, from start to end, are a version.
func (s *scan) isVersion(a netip.Addr, start, end int) bool {
	if s.hintBefore(start, 2) == versionHint {
		return true
	}
	if a.IsPrivate() {
		return false
	}
	line := s.lineBefore(start)
	withoutSign := strings.TrimRight(line, "=<>~!^ ")
	sign := line[len(withoutSign):]
	from := len(withoutSign)
	for from > 0 && isTokenByte(withoutSign[from-1]) {
		from--
	}
	name := withoutSign[from:]
	switch {
	case endsWithAny(strings.TrimSuffix(name, "-"), hostWords...) && !endsWithAny(name, "pip", "zip", "-client", "-server"):
		return false
	case sign == "==" || sign == "===" || sign == "!=":
		return withoutSign != ""
	case sign == "^" || sign == "~" || strings.Contains(sign, "~=") || strings.Contains(sign, "~>") || strings.Contains(sign, ">=") || strings.Contains(sign, "<="):
		return true
	case strings.TrimSpace(sign) == "==":
		return strings.Contains(name, "-") // No variable has a hyphen.
	case strings.HasSuffix(line, "-") && strings.Contains(line, "installed "):
		return true
	}
	for _, ending := range afterVersion {
		if strings.HasPrefix(s.text[end:], ending) {
			return true
		}
	}
	return strings.HasSuffix(line, "/") && endsWithAny(line[:len(line)-1], "Chrome", "Chromium", "Edg", "EdgA", "OPR", "Firefox", "Safari", "CriOS", "Vivaldi", "Browser")
}
