package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

type function = *syntax.Stmt

// script follows some text as a shell would.
func (a *analysis) script(text string, s state, input *output) outcome {
	if !a.spend(len(text) / bytesPerStep) {
		return either(s)
	}
	file, err := parse(text)
	if err != nil {
		a.doubt(err.Error())
		return either(s)
	}
	return a.sequence(file.Stmts, s, input)
}

// sequence follows even what seems not to be reached, in case it is.
func (a *analysis) sequence(statements []*syntax.Stmt, s state, input *output) outcome {
	last := either(s)
	for _, statement := range statements {
		if next := last.any(); next.isReached() {
			s = next
		}
		last = a.statement(statement, s, input)
	}
	if len(statements) != 1 {
		last.printed = nil
	}
	return last
}

func (a *analysis) statement(statement *syntax.Stmt, s state, input *output) outcome {
	a.depth++
	defer func() { a.depth-- }()
	if !a.spend(1 + len(s.variables)/8) {
		return either(s)
	}
	isRedirected := false
	for _, r := range statement.Redirs {
		input = a.redirect(r, s, input)
		isRedirected = isRedirected || r.N == nil && r.Op != syntax.Hdoc && r.Op != syntax.DashHdoc && r.Op != syntax.WordHdoc && r.Op != syntax.RdrIn
	}
	inner := s
	inner.exitsOnError = s.exitsOnError && !statement.Negated
	o := a.command(statement.Cmd, inner, input)
	if a.traps != nil {
		a.trapped = a.trapped.or(o.any())
	}
	if isRedirected {
		a.keepScript(statement.Redirs, o.printed, s)
		o.printed = nil
	}
	switch {
	case statement.Background || statement.Coprocess:
		return either(s)
	case statement.Negated:
		return either(o.any())
	case statement.Redirs != nil: // If one fails, the command does not run.
		o.failed = o.failed.or(s)
	}
	return o
}

func (a *analysis) command(command syntax.Command, s state, input *output) outcome {
	switch c := command.(type) {
	case nil:
		return outcome{ok: s, failed: s, printed: input}
	case *syntax.CallExpr:
		return a.simple(c, s, input)
	case *syntax.BinaryCmd:
		return a.binary(c, s, input)
	case *syntax.Block:
		return a.sequence(c.Stmts, s, input)
	case *syntax.Subshell:
		return outcome{ok: s, failed: s, printed: a.sequence(c.Stmts, s, input).printed}
	case *syntax.IfClause:
		return a.branches(c, s, input)
	case *syntax.WhileClause:
		return a.loop(c, s, func(s state) state {
			tested := a.condition(c.Cond, s, input)
			if c.Until {
				tested.ok = tested.failed
			}
			return a.sequence(c.Do, tested.ok.orElse(s), input).any().or(tested.any())
		})
	case *syntax.ForClause:
		return a.forEach(c, s, input)
	case *syntax.CaseClause:
		a.within(c.Word, s)
		o := either(s)
		for _, item := range c.Items {
			for _, pattern := range item.Patterns {
				a.within(pattern, s)
			}
			o = o.or(a.sequence(item.Stmts, o.any(), input)) // One may fall through to the next.
		}
		return o
	case *syntax.FuncDecl:
		if earlier := a.functions[c.Name.Value]; earlier != nil && earlier != c.Body {
			a.doubt("a function that is defined twice")
		}
		a.functions[c.Name.Value] = c.Body
	case *syntax.DeclClause:
		return either(a.declare(c, s))
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return a.statement(c.Stmt, s, input)
		}
	case *syntax.CoprocClause:
		a.statement(c.Stmt, s, nil)
	default: // Tests and arithmetic
		a.within(c, s)
		return either(a.forgetting(c, s))
	}
	return either(s)
}

func (s state) orElse(other state) state {
	if s.isReached() {
		return s
	}
	return other
}

// condition is for commands whose failure does not end the shell.
func (a *analysis) condition(statements []*syntax.Stmt, s state, input *output) outcome {
	exits := s.exitsOnError
	s.exitsOnError = false
	o := a.sequence(statements, s, input)
	o.ok.exitsOnError, o.failed.exitsOnError = exits, exits
	return o
}

func (a *analysis) binary(c *syntax.BinaryCmd, s state, input *output) outcome {
	left := a.condition([]*syntax.Stmt{c.X}, s, input)
	switch c.Op {
	case syntax.AndStmt:
		right := a.statement(c.Y, left.ok.orElse(s), input)
		return outcome{ok: right.ok, failed: left.failed.or(right.failed)}
	case syntax.OrStmt:
		right := a.statement(c.Y, left.failed.orElse(s), input)
		return outcome{ok: left.ok.or(right.ok), failed: right.failed}
	default:
		// Zsh runs the last of a pipeline in the shell itself.
		right := a.statement(c.Y, s, left.printed)
		after := s.or(right.any())
		return outcome{ok: after, failed: after, printed: right.printed}
	}
}

func (a *analysis) branches(c *syntax.IfClause, s state, input *output) (o outcome) {
	for ; c != nil; c = c.Else {
		tested := a.condition(c.Cond, s, input)
		o, s = o.or(a.sequence(c.Then, tested.ok.orElse(s), input)), tested.failed.orElse(s)
		if c.Cond == nil {
			return o
		}
	}
	return o.or(either(s))
}

// loop follows a body that runs any number of times, with nothing known that it may change.
func (a *analysis) loop(node syntax.Node, s state, body func(state) state) outcome {
	s = a.forgetting(node, s)
	after := s.or(a.withEarlyEnds(body, s))
	if !slices.Equal(after.dirs, s.dirs) {
		after = after.in([]string{unknownDir})
	}
	if !slices.Equal(after.dirs, s.dirs) || knowsLess(after, s) {
		after = after.or(a.withEarlyEnds(body, after))
	}
	return either(after)
}

// withEarlyEnds returns the state after a body, or at any break, continue or return in it. Those may end outer bodies too.
func (a *analysis) withEarlyEnds(body func(state) state, s state) state {
	outer := a.endedEarly
	a.endedEarly = state{}
	after := body(s)
	after, a.endedEarly = after.or(a.endedEarly), outer.or(a.endedEarly)
	return after
}

func knowsLess(after, before state) bool {
	for name, value := range before.variables {
		if after.variables[name] != value {
			return true
		}
	}
	return false
}

// forgetting returns a state without the variables that a node may set.
func (a *analysis) forgetting(node syntax.Node, s state) state {
	forget := func(name string) {
		if value, isSet := s.variables[name]; value != (word{}) || !isSet {
			s = s.with(name, word{})
		}
	}
	syntax.Walk(node, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Assign:
			if n.Name != nil {
				forget(n.Name.Value)
			}
		case *syntax.BinaryArithm:
			if target, isWord := n.X.(*syntax.Word); isWord && strings.HasSuffix(n.Op.String(), "=") {
				forget(target.Lit())
			}
		}
		return a.spend(1)
	})
	return s
}

// forEach follows the body once for each word, where it can tell them.
func (a *analysis) forEach(c *syntax.ForClause, s state, input *output) outcome {
	const mostRounds = 32
	values, name := []word{{}}, ""
	if each, isList := c.Loop.(*syntax.WordIter); !isList {
		a.within(c.Loop, s)
	} else if name = each.Name.Value; each.InPos.IsValid() && !c.Select {
		values = a.expandAll(each.Items, s)
	}
	if len(values) > mostRounds {
		values = []word{{}}
		if isNumbers(a.expandAll(c.Loop.(*syntax.WordIter).Items, s)) {
			values = []word{anyNumber}
		}
	}
	return a.loop(c, s, func(s state) (after state) {
		for _, value := range values {
			value.isMatch = true
			after = after.or(a.sequence(c.Do, a.assign(name, value, s), input).any())
		}
		return after
	})
}

func isNumbers(words []word) bool {
	return !slices.ContainsFunc(words, func(w word) bool { return !w.isKnown || strings.Trim(w.text, "0123456789") != "" })
}

// callFunction follows a function's body with its arguments. Whatever it ends with, the caller may go on.
func (a *analysis) callFunction(body function, arguments []word, s state, input *output) outcome {
	const positionals = 9
	inner := s
	for i := range positionals {
		value := word{}
		if i < len(arguments) && !slices.ContainsFunc(arguments[:i+1], func(w word) bool { return !w.isKnown || w.hasWildcard() }) {
			value = arguments[i]
		}
		inner = inner.with(strconv.Itoa(i+1), value)
	}
	return either(s.or(a.withEarlyEnds(func(s state) state { return a.statement(body, s, input).any() }, inner)))
}
