package shell

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/interlock-pdp/interlock/internal/spelling"
)

// programsText explains its own form.
//
//go:embed programs.txt
var programsText string

// A program is what is known of one, or of one of its sub-commands.
type program struct {
	// family is the name under which its sub-commands stand, if they are not under its own.
	family  string
	options map[string]option
	// operands has the role of each. That at repeated, unless it is -1, takes all that the others leave.
	operands []string
	repeated int
	// inherited counts the operands that like has brought, which any of its own replace.
	inherited int
	// always has its effects whatever its arguments, and marks those of certain operands.
	always []implied
	does   []string
	marks  []mark
	// byDefault stands in for a repeated operand that is left out.
	byDefault string
	// input is the role of standard input where no operand is given.
	input string
	// prints is "names" or "input", or empty if its output is not known.
	prints string
	// hasLongOptions means that -abc is one option, and hasPlusOptions that +a is one too.
	hasLongOptions, hasPlusOptions bool
}

type option struct {
	// value is the role of its value, or empty if it takes none. isJoined means that the value is optional, and so in the same word.
	value    string
	isJoined bool
	// replacesFirst means that the first operand is then left out, and repeated is then the role of the repeated ones.
	replacesFirst bool
	repeated      string
	kind          string
}

type implied struct{ role, operand string }

type mark struct{ glob, kind string }

// Programs are an author's, over those that are built in. The nil value has only the latter.
type Programs struct{ own map[string]*program }

// NewPrograms takes descriptions as in programs.txt, by name. It returns each fault by that name.
func NewPrograms(descriptions map[string]string) (p *Programs, faults map[string]error) {
	p, faults = &Programs{own: map[string]*program{}}, map[string]error{}
	for name, description := range descriptions {
		parsed, err := parseProgram(description)
		if words := strings.Fields(name); len(words) == 0 || strings.Join(words, " ") != name || plainName(words[0]) != words[0] {
			err = errors.New("write a program's name in lower case with no folder or version, and one space before a sub-command")
		}
		if p.own[name] = parsed; err != nil {
			faults[name] = err
		}
	}
	return p, faults
}

// An entry is one of programs.txt, with the first of its names.
type entry struct{ family, description string }

// entries has each by every name. In "git add, rm", rm is git's too.
var entries = sync.OnceValue(func() map[string]entry {
	all := map[string]entry{}
	for line := range strings.Lines(strings.ReplaceAll(programsText, "\n  ", " ")) {
		names, description, isEntry := strings.Cut(line, ":")
		if !isEntry || strings.HasPrefix(line, "#") {
			continue
		}
		first, _, _ := strings.Cut(names, ",")
		parent := first[:strings.LastIndexByte(first, ' ')+1]
		for name := range strings.SplitSeq(names[len(parent):], ", ") {
			all[parent+name] = entry{first, description}
		}
	}
	return all
})

// builtIn has the entries that have been used, as programs.
var builtIn sync.Map

func (e entry) parse() (*program, error) {
	p, err := parseProgram(e.description)
	if err == nil {
		p.family = cmp.Or(p.family, e.family)
	}
	return p, err
}

// find returns nil for a program that is not known.
func (p *Programs) find(name string) *program {
	if p != nil && p.own[name] != nil {
		return p.own[name]
	}
	e, isListed := entries()[name]
	if !isListed {
		return nil
	}
	parsed, isParsed := builtIn.Load(e.family)
	if !isParsed {
		parsed, _ = e.parse() // A test parses them all.
		builtIn.Store(e.family, parsed)
	}
	return parsed.(*program)
}

// Nearest returns the name by which Effects.Programs shows as much of a command, such as "/bin/git  push -f", as it ever does.
func (p *Programs) Nearest(command string) string {
	words := strings.Fields(command)
	if len(words) == 0 {
		return ""
	}
	spelt := plainName(words[0])
	name, known := spelt, p.find(spelt)
	for _, word := range words[1:] {
		if known == nil || !slices.Contains(known.operands, "subcommand") || strings.HasPrefix(word, "-") {
			break
		}
		spelt += " " + word
		name, known = p.findUnder(name, known, word)
	}
	return spelt
}

// findUnder returns a sub-command, which may stand under its program's family.
func (p *Programs) findUnder(parentName string, parent *program, word string) (string, *program) {
	if own := p.find(parentName + " " + word); own != nil {
		return parentName + " " + word, own
	}
	return parent.family + " " + word, p.find(parent.family + " " + word)
}

// plainName is that of a program without its folder, its version or .exe.
func plainName(file string) string {
	name := strings.ToLower(file[strings.LastIndexAny(file, `/\`)+1:])
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
	for _, versioned := range []string{"python", "pypy", "pip", "ruby", "php", "perl", "gcc", "g++", "clang", "clang++"} {
		if version, has := strings.CutPrefix(name, versioned); has && strings.Trim(version, "-.0123456789") == "" {
			return versioned
		}
	}
	if strings.HasPrefix(name, "mkfs.") {
		return "mkfs"
	}
	return name
}

func parseProgram(description string) (*program, error) {
	p := &program{options: map[string]option{}, repeated: -1}
	for token := range strings.FieldsSeq(description) {
		if err := p.take(token); err != nil {
			return nil, fmt.Errorf("%q: %w", token, err)
		}
	}
	return p, nil
}

func (p *program) take(token string) error {
	token, kind, hasKind := strings.Cut(token, "!")
	if hasKind {
		if err := oneOf("kind", kind, slices.Concat(Kinds, ownKinds)); err != nil {
			return err
		}
	}
	key, value, hasValue := strings.Cut(token, "=")
	switch {
	case strings.HasPrefix(token, "-"):
		return p.takeOption(token, kind)
	case token == "":
		p.does = append(p.does, kind)
	case hasKind:
		p.marks = append(p.marks, mark{token, kind})
	case key == "like":
		return p.startFrom(strings.ReplaceAll(value, "/", " "))
	case key == "default" && hasValue:
		p.byDefault = value
	case key == "prints":
		p.prints = value
		return oneOf("output", value, []string{"names", "input"})
	case key == "input":
		p.input = value
		return oneOf("role", value, []string{"script", "code", "patch", "words"})
	case token == "long":
		p.hasLongOptions = true
	case token == "plus":
		p.hasPlusOptions = true
	case hasValue:
		p.always = append(p.always, implied{key, value})
		return checkRole(key)
	default:
		role, isRepeated := strings.CutSuffix(token, "...")
		if p.inherited > 0 {
			p.operands, p.repeated, p.inherited = nil, -1, 0
		}
		if isRepeated {
			p.repeated = len(p.operands)
		}
		p.operands = append(p.operands, role)
		return checkRole(role)
	}
	return nil
}

func (p *program) startFrom(name string) error {
	e, isListed := entries()[name]
	if !isListed || len(p.options)+len(p.operands)+len(p.does) > 0 {
		return errors.New("like must come first, and name a program that is built in")
	}
	like, err := e.parse()
	if err == nil {
		*p = *like
		p.inherited = len(p.operands)
	}
	return err
}

// takeOption reads NAMES[=ROLE[?]][^][>ROLE].
func (p *program) takeOption(token, kind string) error {
	o := option{kind: kind}
	token, o.repeated, _ = strings.Cut(token, ">")
	token, o.replacesFirst = strings.CutSuffix(token, "^")
	token, o.isJoined = strings.CutSuffix(token, "?")
	token, o.value, _ = strings.Cut(token, "=")
	for name := range strings.SplitSeq(token, ",") {
		if len(name) < 2 || name[0] != '-' {
			return errors.New("each name of an option starts with -")
		}
		p.options[name] = o
	}
	return cmp.Or(checkRole(cmp.Or(o.value, "text")), checkRole(cmp.Or(o.repeated, "text")))
}

// ownKinds change how a call is read, and are not shown to rules.
var ownKinds = []string{"unknown", "sends", "fetches", "names", "harmless", "global", "cuts", "recurses", "saves", "writes", "prunes", "symbolic"}

func checkRole(role string) error { return oneOf("role", role, slices.Sorted(maps.Keys(roles))) }

func oneOf(what, name string, names []string) error {
	if slices.Contains(names, name) {
		return nil
	}
	return fmt.Errorf("there is no %s %q%s", what, name, spelling.Hint(name, names))
}
