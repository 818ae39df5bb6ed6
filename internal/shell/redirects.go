package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// keepScript remembers a shell script that the line writes, since it may go on to run it.
func (a *analysis) keepScript(redirects []*syntax.Redirect, printed *output, s state) {
	if printed == nil || printed.text == "" {
		return
	}
	firstLine, _, _ := strings.Cut(printed.text, "\n")
	for _, r := range redirects {
		if r.Op != syntax.RdrOut && r.Op != syntax.AppOut {
			continue
		}
		if file := a.expandOne(r.Word, s); strings.HasSuffix(file.text, ".sh") || strings.HasPrefix(firstLine, "#!") && strings.HasSuffix(firstLine, "sh") {
			for _, pattern := range a.resolve(file, s) {
				a.scripts[pattern] = append(a.scripts[pattern], printed.text)
			}
		}
	}
}

// redirect returns the command's input.
func (a *analysis) redirect(r *syntax.Redirect, s state, input *output) *output {
	var given *output
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		given = a.heredoc(r, s)
	case syntax.WordHdoc:
		if w := a.expandOne(r.Word, s); w.isKnown && !w.hasWildcard() {
			given = &output{text: w.text}
		}
	default:
		for _, target := range a.expand(r.Word, s) {
			given = a.redirectTo(r.Op, target, s)
		}
		if r.Op != syntax.RdrIn && r.Op != syntax.RdrInOut && r.Op != syntax.DplIn {
			return input
		}
	}
	if r.N != nil && r.N.Value != "0" {
		return input
	}
	return given
}

func (a *analysis) redirectTo(op syntax.RedirOperator, target word, s state) *output {
	isDescriptor := target.isKnown && strings.Trim(target.text, "0123456789-") == ""
	switch socket, isSocket := cutAnyPrefix(target.text, "/dev/tcp/", "/dev/udp/"); {
	case (op == syntax.DplIn || op == syntax.DplOut) && isDescriptor:
	case isSocket && target.isKnown:
		host, _, _ := strings.Cut(socket, "/")
		a.Hosts, a.Sends = append(a.Hosts, host), append(a.Sends, host)
	case op == syntax.RdrIn && target.isPipe:
		return target.printed
	case op == syntax.RdrIn:
		a.note(&a.Reads, target, s)
		return &output{file: target, names: []word{{}}}
	case op == syntax.RdrInOut:
		a.note(&a.Reads, target, s)
		fallthrough
	default:
		a.note(&a.Writes, target, s)
	}
	return nil
}

func cutAnyPrefix(text string, prefixes ...string) (string, bool) {
	for _, prefix := range prefixes {
		if rest, has := strings.CutPrefix(text, prefix); has {
			return rest, true
		}
	}
	return text, false
}
