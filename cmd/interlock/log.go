package main

import (
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/internal/guard"
	"github.com/interlock-pdp/interlock/internal/guard/personal"
)

// newLog writes to standard error, with personal data and secrets taken out.
func newLog(cmd *cobra.Command, asJSON bool, level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: redactAttribute}
	if asJSON {
		return slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), options))
	}
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), options))
}

// redactAttribute leaves whole the server's own addresses and IDs, which an operator needs.
func redactAttribute(_ []string, a slog.Attr) slog.Attr {
	switch a.Key {
	case slog.LevelKey, "address", "grpc", "http", "version", "writer", "hash", "signature", "fingerprint", "audit_id", "interlock.audit_id", "approval_id", "trace_id", "key_id", "created_key_id", "revoked_key_id":
		return a
	}
	if _, isError := a.Value.Any().(error); isError || a.Value.Kind() == slog.KindString {
		a.Value = slog.StringValue(redactLog(strings.ToValidUTF8(a.Value.String(), "\ufffd")))
	}
	return a
}

var (
	personalData = guard.Personal(personal.All)
	// everydayWords announce a phone number in prose. In a log they stand before sizes and counts.
	everydayWords = regexp.MustCompile(`(?i)\b(call|messag|text|reach|answering|dial|contact)[a-z]*`)
)

func redactLog(text string) string {
	hits := personalData.In(text, "")
	isPlainNumber := func(h guard.Hit) bool { return strings.Trim(text[h.Start:h.End], "0123456789") == "" }
	if !slices.ContainsFunc(hits, isPlainNumber) {
		return guard.Remove(text, hits)
	}
	// A plain number is personal only if it is still found without those words.
	masked := everydayWords.ReplaceAllStringFunc(text, func(word string) string { return word[:1] + strings.Repeat("x", len(word)-1) })
	return guard.Remove(text, append(slices.DeleteFunc(hits, isPlainNumber), personalData.In(masked, "")...))
}
