package shell

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// An operand is a word that is no option.
type operand struct {
	word
	// mayBeValue means that it follows an option which is not listed.
	mayBeValue bool
}

// takeOptions returns the operands, up to one that starts another command.
func (c *call) takeOptions(arguments []word) (operands []operand) {
	var hasEnded, followsUnlisted bool
	for len(arguments) > 0 {
		w, rest, role := operand{arguments[0], followsUnlisted}, arguments[1:], ""
		if followsUnlisted = false; len(operands) < len(c.operandRoles) {
			role = c.operandRoles[len(operands)]
		}
		switch {
		case role == "tar" || role == "find": // They read their own options.
			c.rest = arguments
			return []operand{w}
		case role == "sed" && w.word == literalWord(""): // It is the value of -i on BSD.
		case !hasEnded && w.text == "--" && w.isKnown:
			hasEnded = true
		case !hasEnded && isOption(w.word):
			rest, followsUnlisted = c.takeOption(w.word, rest)
		case !hasEnded && c.hasPlusOptions && strings.HasPrefix(w.text, "+") && w.isKnown:
			rest, _ = c.takeOption(literalWord("-"+strings.ReplaceAll(w.text[1:], "n", "x")), rest) // A shell's +n does not stop it from running.
		case takesRest(role) && w.mayBeValue && len(rest) > 0 && c.wouldHide(role, w.word):
		case takesRest(role):
			c.rest = arguments
			return append(operands, w)
		default:
			operands = append(operands, w)
		}
		arguments = rest
	}
	return operands
}

// wouldHide reports whether a word is better taken for an option's value, as in --name test, since as the command it would hide what follows.
func (c *call) wouldHide(role string, w word) bool {
	if role == "run" {
		return w.isKnown && !strings.ContainsAny(w.text, "./-")
	}
	return role != "subcommand" && w.text == "test"
}

// takeOption returns the words that are left, and whether the next may be the value of an option that is not listed.
func (c *call) takeOption(w word, rest []word) (_ []word, mayTakeNext bool) {
	name, _, hasValue := strings.Cut(w.text, "=")
	if !w.isKnown && !hasValue && !c.takesOnlyText() && c.options[w.text[:2]].value == "" {
		c.doubt("an argument of " + c.name)
		return rest, false
	}
	isJoinedPath := len(name) > 2 && strings.ContainsAny(name[2:], "/~") // As in -o/bin/app
	if o, isListed := c.longOption(name); isListed || c.hasLongOptions && !isJoinedPath || strings.HasPrefix(name, "--") {
		if !hasValue {
			return c.useOption(o, nil, rest), o == option{}
		}
		o.value = cmp.Or(o.value, "setting")
		return c.useOption(o, new(w.after(len(name)+1)), rest), false
	}
	hasUnlisted, isListed := false, false
	for i := 1; i < len(w.text); i++ {
		var o option
		o, isListed = c.options["-"+w.text[i:i+1]]
		switch hasUnlisted = hasUnlisted || !isListed; {
		case o.value != "" && (i+1 < len(w.text) || !w.isKnown):
			return c.useOption(o, new(w.after(i+1)), rest), false
		case w.text[i] == '/' || w.text[i] == '=': // An option that is not listed has a value.
			return c.useOption(option{value: "setting"}, new(w.after(i+strings.Count(w.text[i:i+1], "="))), rest), false
		case o.kind == "harmless" && hasUnlisted: // It may be a letter of a value.
		default:
			rest = c.useOption(o, nil, rest)
		}
	}
	return rest, !isListed
}

// longOption also takes the start of a name, as most programs do. That may be another option, so it makes no word text, and no call harmless.
func (c *call) longOption(name string) (option, bool) {
	if c.hasLongOptions && strings.HasPrefix(name, "--") {
		if o, isListed := c.options[name[1:]]; isListed {
			return o, true
		}
	}
	if o, isListed := c.options[name]; isListed || !strings.HasPrefix(name, "--") {
		return o, isListed && len(name) > 2
	}
	var found option
	for _, whole := range slices.Sorted(maps.Keys(c.options)) {
		o := c.options[whole]
		if o.value == "text" {
			o.value = ""
		}
		if strings.HasPrefix(whole, name) && o.kind != "harmless" && found == (option{}) {
			found = o
		}
	}
	return found, found != option{}
}

// useOption takes the value that is joined to an option, or nil.
func (c *call) useOption(o option, value *word, rest []word) []word {
	if o.kind != "" {
		c.mark(o.kind)
	}
	if o.replacesFirst && len(c.operandRoles) == len(c.operands) && len(c.operands) > 1 {
		c.operandRoles, c.repeatedAt, c.hasLostFirst = c.operandRoles[1:], max(c.repeatedAt-1, -1), true
	}
	if o.repeated != "" && c.repeatedAt >= 0 {
		c.operandRoles = append(slices.Clone(c.operandRoles[:c.repeatedAt]), o.repeated)
	}
	if value == nil && o.value != "" && !o.isJoined && len(rest) > 0 {
		value, rest = &rest[0], rest[1:]
	}
	if value == nil {
		return rest
	}
	c.uses = append(c.uses, use{o.value, *value})
	if takesRest(o.value) {
		c.rest = slices.Concat([]word{*value}, rest)
		return nil
	}
	return rest
}
