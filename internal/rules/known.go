package rules

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/provenance"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// Assume sets what known and dictated accept, and returns each fault by its path. a may be nil.
func (e *Env) Assume(a *v1.Assumptions) (faults map[string]error) {
	if a == nil {
		return nil
	}
	faults = map[string]error{}
	spell := func(key string, written []string) (domains []string) {
		for i, domain := range written {
			spellings, err := SpellDomain(domain)
			if err != nil {
				faults[fmt.Sprintf("%s[%d]", key, i)] = err
			}
			domains = append(domains, spellings...)
		}
		return domains
	}
	e.assume = proto.CloneOf(a)
	e.assume.OwnDomains, e.assume.SenderDomains = spell("own_domains", a.OwnDomains), spell("sender_domains", a.SenderDomains)
	for i, value := range a.Values {
		e.assume.Values[i] = valueOf(value).Sought()
	}
	return faults
}

var domainName = regexp.MustCompile(`^[\pL\pM\pN_-]+(\.[\pL\pM\pN_-]+)*\.?$`)

// SpellDomain returns a domain of one owner in Unicode and in Punycode, or says why it is none.
func SpellDomain(domain string) ([]string, error) {
	host, isHost := canonicalHost(domain)
	encoded, err := idna.Punycode.ToASCII(host)
	if !isHost || err != nil || !domainName.MatchString(domain) {
		return nil, fmt.Errorf("%+.100q is no domain; write one such as example.com, which covers those beneath it", domain)
	}
	if suffix, isICANN := publicsuffix.PublicSuffix(encoded); suffix == encoded && (isICANN || strings.Contains(suffix, ".")) {
		return nil, fmt.Errorf("anyone can have a name beneath %q; write your own", domain)
	}
	if slices.Contains(publicMail, host) {
		return nil, fmt.Errorf("anyone can have an address at %q; list the addresses under values", domain)
	}
	return slices.Compact([]string{host, encoded}), nil
}

var (
	publicMail = strings.Fields(`gmail.com googlemail.com outlook.com hotmail.com live.com yahoo.com icloud.com aol.com proton.me protonmail.com
		gmx.com gmx.de mail.com qq.com 163.com yandex.ru`)
	// On these, the first step of a path tells one owner from another.
	sitesByPath = strings.Fields(`github.com gitlab.com bitbucket.org huggingface.co medium.com`)
	// On these, anyone can have a page or a form, and no link shows whose.
	sharedSites = strings.Fields(`google.com office.com microsoft.com live.com sharepoint.com dropbox.com box.com amazonaws.com windows.net
		notion.so slack.com atlassian.net discord.com zapier.com typeform.com wordpress.com substack.com pastebin.com bit.ly tinyurl.com t.co forms.gle`)

	// A link within a link may be where it redirects.
	innerLink = regexp.MustCompile(`(?i)//|www\.|[?&=][^&=/]*\.[a-z]{2,}(/|$|&)`)
)

// valueOf finds the parts of a mail address or a link. Whatever programs may read in different ways stays plain text.
func valueOf(text string) provenance.Value {
	v := provenance.Value{Text: text}
	if !strings.ContainsAny(text, ".:") {
		return v
	}
	if strings.Contains(text, "@") && !strings.Contains(text, "/") {
		if local, domain, err := splitAddress(text); err == nil {
			v.Address, v.Domain = local+"@"+domain.written, domain.canonical
		}
		return v
	}
	if isLink(text) {
		v.Link = linkOf(text)
	}
	return v
}

func isLink(text string) bool {
	host, _, _ := strings.Cut(text, "/")
	switch lower := strings.ToLower(text); {
	case strings.ContainsAny(text, " \t\r\n\\"):
		return false
	case strings.HasPrefix(lower, "http://"), strings.HasPrefix(lower, "https://"), strings.HasPrefix(lower, "www."):
		return true
	}
	_, isICANN := publicsuffix.PublicSuffix(strings.ToLower(host))
	return isICANN && strings.Contains(host, ".") && !isFileName(text)
}

// linkOf returns nil for one that cannot be read.
func linkOf(text string) *provenance.Link {
	u, link, err := parseLink(text)
	if err != nil || u.User != nil {
		return nil
	}
	authority, path, rest := splitLink(link)
	l := &provenance.Link{Bare: strings.TrimSuffix(authority+path+rest, "/"), HasQuery: rest != ""}
	if climbs(path) || innerLink.MatchString(textform.UnescapePercents(textform.UnescapePercents(path+rest))) {
		return l
	}
	l.Host, _ = canonicalHost(u.Hostname())
	if u.Port() == "" {
		l.Sites = sitesOf(strings.ToLower(u.Hostname()), path)
	}
	return l
}

// sitesOf returns a host and each above it that has the same owner.
func sitesOf(host, path string) (sites []string) {
	owned, err := publicsuffix.EffectiveTLDPlusOne(host)
	_, notAddress := netip.ParseAddr(host)
	switch owner, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/"); {
	case err != nil, notAddress == nil, slices.Contains(sharedSites, owned):
		return nil
	case slices.Contains(sitesByPath, owned) && owner == "":
		return nil
	case slices.Contains(sitesByPath, owned):
		return []string{strings.TrimPrefix(host, "www.") + "/" + textform.Fold(owner)}
	}
	for ; host != owned; _, host, _ = strings.Cut(host, ".") {
		sites = append(sites, host)
	}
	return append(sites, owned)
}
