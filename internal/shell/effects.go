package shell

import (
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/paths"
)

// Effects are all that a line may do, on any of its branches. Each list is sorted and has no repeats.
type Effects struct {
	Programs []string
	// These are patterns as in package paths. Lists has those of which only names and sizes are shown, and
	// Executes the programs, scripts and build folders whose content runs.
	Reads, Writes, Deletes, Lists, Executes []string
	// Sends has those of the Hosts that are given data or told to change something.
	Hosts, Sends []string
	Packages     []string
	// Variables has those that it reads from the environment.
	Variables []string
	// Does has some of Kinds.
	Does []string
	// Unknown describes each thing whose effects cannot be told, and so are in no other list.
	Unknown []string
	// Mentions has the words of unknown programs as paths, for a host that does not know a policy's programs.
	Mentions []string
	// Detours has, for a pattern that was reached through .., each way as it was written. A link on the way leads elsewhere.
	Detours map[string][]string
}

// Kinds are the effects that no path or host shows.
var Kinds = []string{"database", "environment", "history", "infrastructure", "listens", "privileges", "processes", "publishes", "system"}

// Files returns every pattern, in no order.
func (e *Effects) Files() []string {
	return slices.Concat(e.Reads, e.Writes, e.Deletes, e.Lists, e.Executes, e.Mentions)
}

// finish adds what was found beside the files, and sorts.
func (e *Effects) finish(place paths.Place) *Effects {
	for _, list := range []*[]string{&e.Reads, &e.Writes, &e.Deletes, &e.Lists, &e.Executes} {
		*list = place.WithFound(*list)
	}
	for _, list := range []*[]string{
		&e.Programs, &e.Reads, &e.Writes, &e.Deletes, &e.Lists, &e.Executes, &e.Hosts, &e.Sends, &e.Packages, &e.Variables, &e.Does, &e.Unknown,
	} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return e
}

// An analysis is that of one line.
type analysis struct {
	Effects
	place     paths.Place
	programs  *Programs
	functions map[string]function
	// scripts has the texts that the line writes into shell scripts, by their patterns.
	scripts map[string][]string
	// endedEarly merges the states at each break, continue and return.
	endedEarly state
	// traps has scripts that may run at any later point, and trapped merges the states since the first.
	traps   []word
	trapped state
	// fetches means that a program has brought files or text from another machine.
	fetches bool
	// changesData means that it runs a task such as a migration, on whichever database the project is set to.
	changesData bool
	// work counts steps and bytes, and depth the open levels. Loops, calls and variables can multiply both.
	work, depth int
}

const (
	mostWork  = 200_000
	mostDepth = 200
	// bytesPerStep lets the longest line be expanded a few times.
	bytesPerStep = 128
	// bytesPerScan is for text that patterns search, which is slower.
	bytesPerScan = 16
	// mostPathBytes is what Linux takes.
	mostPathBytes = 4096
)

// Analyse never fails: a line that cannot be read is Unknown. programs may be nil for those that are built in.
func Analyse(line string, place paths.Place, programs *Programs) *Effects {
	a := newAnalysis(place, programs)
	a.script(line, state{dirs: []string{place.Dir()}}, noInput)
	for i := 0; i < len(a.traps) && a.spend(1); i++ { // One may set another.
		a.evaluate(a.traps[i], a.trapped, noInput)
	}
	if a.fetches && a.runsWhatItWrites() {
		a.doubt("code that it downloads")
	}
	if a.changesData && production().MatchString(line) {
		a.Does = append(a.Does, "database")
	}
	return a.finish(place)
}

// codeFile matches the names of those that a build or a runner may pick up from its folder.
var codeFile = lazy.Regexp(`(?i)(\.(py|[cm]?js|ts|go|rs|rb|php|pl|sh|bash|c|cc|cpp|java|jar|mk|gradle|so)|/(\w*makefile|justfile|rakefile|package\.json))$`)

func (a *analysis) runsWhatItWrites() bool {
	if len(a.Executes) > 0 && slices.ContainsFunc(a.Writes, codeFile().MatchString) {
		return true
	}
	written := map[string]bool{}
	for _, pattern := range a.Writes {
		written[strings.TrimSuffix(pattern, "/**")] = true
	}
	return slices.ContainsFunc(a.Executes, func(file string) bool {
		for ; !written[file]; file = dirOf(file) {
			if file == dirOf(file) {
				return false
			}
		}
		return true
	})
}

func newAnalysis(place paths.Place, programs *Programs) *analysis {
	return &analysis{place: place, programs: programs, functions: map[string]function{}, scripts: map[string][]string{}}
}

func (a *analysis) doubt(what string) { a.Unknown = append(a.Unknown, what) }

// spend reports false once the analysis has done too much, which is then unknown.
func (a *analysis) spend(steps int) bool {
	hadRoom := a.work <= mostWork
	if a.work += steps; a.depth > mostDepth {
		a.work = mostWork + 1
	}
	if hadRoom && a.work > mostWork {
		a.doubt("more than can be followed")
	}
	return a.work <= mostWork
}

// resolve returns the patterns of the files that a word may name.
func (a *analysis) resolve(w word, s state) (patterns []string) {
	if !w.isKnown || len(w.pattern) > mostPathBytes {
		a.doubt("a path")
		return nil
	}
	for _, dir := range s.dirs {
		pattern := a.place.Resolve(dir, w.pattern)
		if !a.spend(1 + len(pattern)/bytesPerStep) {
			return nil
		}
		if dir == unknownDir && !paths.IsAbsolute(pattern) {
			a.doubt("the working folder")
		}
		if strings.Contains(w.pattern, "..") {
			a.noteDetour(pattern, dir, w.pattern)
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

func (a *analysis) noteDetour(pattern, dir, written string) {
	if !paths.IsAbsolute(written) {
		written = dir + "/" + written
	}
	if a.Detours == nil {
		a.Detours = map[string][]string{}
	}
	a.Detours[pattern] = append(a.Detours[pattern], written)
}

// standardFiles are no files of anyone's.
var standardFiles = []string{"/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/zero", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/fd/1", "/dev/fd/2"}

// note adds a word's files to a list.
func (a *analysis) note(list *[]string, w word, s state) {
	if w.isPipe || w.isKnown && (w.text == "" || list != &a.Deletes && slices.Contains(standardFiles, w.text)) {
		return
	}
	for _, pattern := range a.resolve(w, s) {
		*list = append(*list, pattern)
		if emptied := emptiedBy(pattern); list == &a.Deletes && emptied != "" {
			a.Deletes = append(a.Deletes, emptied)
		}
	}
}
