package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	codeInPage   = regexp.MustCompile("(?s)```.*?```")
	localLink    = regexp.MustCompile(`\]\(([^:)#\s]*)(?:#([^)\s]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
)

func prose(t *testing.T, page string) string {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return codeInPage.ReplaceAllString(string(text), "")
}

func hasAnchor(prose, anchor string) bool {
	for _, h := range heading.FindAllStringSubmatch(prose, -1) {
		if strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	for _, pattern := range []string{"*.md", "docs/*.md", "clients/*/*.md", "clients/*/docs/*.md"} {
		pages, _ := filepath.Glob("../../" + pattern)
		if len(pages) == 0 {
			t.Errorf("there is no %s", pattern)
		}
		for _, page := range pages {
			for _, link := range localLink.FindAllStringSubmatch(prose(t, page), -1) {
				target, anchor := page, link[2]
				if link[1] != "" {
					target = filepath.Join(filepath.Dir(page), link[1])
				}
				if _, err := os.Stat(target); err != nil || anchor != "" && !hasAnchor(prose(t, target), anchor) {
					t.Errorf("%s: %s leads nowhere", page, link[0][1:])
				}
			}
		}
	}
}
