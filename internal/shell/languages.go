package shell

import (
	"strings"

	"github.com/interlock-pdp/interlock/internal/lazy"
)

// sed looks for the commands that read, write or run something.
func (c *call) sed(w word) {
	if !w.isKnown || w.hasWildcard() {
		c.doubt("a script of sed")
		return
	}
	for script := w.text; script != ""; {
		command := script[0]
		script = script[1:]
		var argument string
		switch command {
		case '/':
			script = afterDelimited(script, '/', true)
		case '\\':
			script = afterParts(script, 1)
		case 's', 'y':
			script = strings.TrimLeft(afterParts(script, 2), "gpiImM0123456789") // The flags w and e do as the commands do.
		case 'a', 'i', 'c':
			_, script = cutText(script)
		case '#':
			_, script, _ = strings.Cut(script, "\n")
		case ':', 'b', 't', 'T':
			script = script[strings.IndexAny(script+";", ";\n"):]
		case 'r', 'R':
			argument, script, _ = strings.Cut(script, "\n")
			c.read(literalWord(strings.TrimSpace(argument)))
		case 'w', 'W':
			argument, script, _ = strings.Cut(script, "\n")
			c.write(literalWord(strings.TrimSpace(argument)))
		case 'e':
			c.doubt("a script of sed")
			return
		}
	}
}

// cutText cuts at the first line's end that has no backslash.
func cutText(script string) (text, rest string) {
	for i := 0; i < len(script); i++ {
		switch script[i] {
		case '\\':
			i++
		case '\n':
			return script[:i], script[i+1:]
		}
	}
	return script, ""
}

// afterParts takes a script that starts with a delimiter, and then a pattern.
func afterParts(script string, parts int) string {
	if script == "" {
		return ""
	}
	delimiter, rest := script[0], script[1:]
	for i := range parts {
		rest = afterDelimited(rest, delimiter, i == 0)
	}
	return rest
}

// afterDelimited passes over a pattern's brackets, in which a delimiter is a character like any other.
func afterDelimited(script string, delimiter byte, isPattern bool) string {
	for i := 0; i < len(script); i++ {
		switch {
		case script[i] == delimiter:
			return script[i+1:]
		case script[i] == '\\':
			i++
		case script[i] == '[' && isPattern:
			class := bracketExpression().FindString(script[i:])
			isPattern = class != ""
			i += max(0, len(class)-1)
		}
	}
	return ""
}

var (
	bracketExpression = lazy.Regexp(`^\[\^?\]?(\[:\w+:\]|[^]\n])*\]`)
	awkStrings        = lazy.Regexp(`"(\\.|[^"\\\n])*"|(^|[\n~(!,;{}&|])\s*/(\\.|[^/\\\n])+/`)
	awkReachesOut     = lazy.Regexp(`\b(system|ENVIRON|ARGV)\b|@(load|include)|getline[^;}\n]*<|\|\s*getline|\|&|\bprintf?\b([^;}\n]*>|([^;}\n]*[^|])?\|[^|])`)
)

func (c *call) awk(w word) {
	// A text or a pattern may hide a call from this look, but not from one at the script as it is.
	bare := awkStrings().ReplaceAllString(strings.ReplaceAll(w.text, ",\n", ","), ` "" `)
	if !w.isKnown || w.hasWildcard() || awkReachesOut().MatchString(bare) || strings.Contains(strings.ReplaceAll(w.text, " ", ""), "system(") {
		c.doubt("a script of awk")
	}
}

var (
	// codeReachesOut matches the usual ways in which Python, JavaScript, Ruby, Perl and PHP run programs, use the network, delete, or hide what they do.
	codeReachesOut = lazy.Regexp(`\b(subprocess|child_process|popen\w*|shell_exec|passthru|proc_open|qx|pty|ctypes|Open3|socket|urlopen|urlretrieve|smtplib|ftplib|httpx|` +
		`fsockopen|curl_exec|HTTPS?Connection|Net::\w+|LWP|rmtree|rmSync|rmdirSync|unlink\w*|removedirs|rm_rf?|b64decode|atob|__import__|expanduser|homedir)\b|` +
		`(^|[^.\w])(system|exec|eval|spawn|fetch)\s*[("'$]|\bos\.(system|exec\w*|spawn\w*|remove|rmdir|kill\w*|chmod|chown)\b|\bfrom\s+os\s+import\b|` +
		`\b(import|from|require)\s*\(?\s*['"]?(boto3|botocore|google\.cloud|azure|kubernetes|docker|paramiko|stripe|aiohttp|urllib3|pymongo|pymysql|redis|@aws-sdk|axios|pg|mysql2|mongodb)\b|` +
		`\b(psycopg2?|asyncpg|MySQLdb)\.connect\b|\brequests\.(get|post|put|patch|delete|request|Session)\b|require\(.(node:)?(https?|net|dgram).\)|\bfs\w*\.rm\b|\b(File|Dir)\.delete\b|\bPath\.home\b`)
	codeReadsEnvironment = lazy.Regexp(`\b(?:environ|getenv|process\.env|ENV)\b(\.setdefault|\.pop|\.update|(?:\.get)?\s*[[({.]\s*['"]?(\w+))?`)
	// codeNamesFile matches a text that is opened, or that starts as only a path does.
	codeNamesFile = lazy.Regexp(`(?:\b(?:open|Path|[rR]ead\w*|[wW]rite\w*|append\w*|load_dotenv|file_\w+_contents)\s*\(\s*[rbf]?['"]([^'"\s{}]+)['"])|` +
		`['"]((?:/(?:etc|home|root|var|usr|Users|srv|opt|proc|mnt)|~|\.\.|\.[a-zA-Z]+)/[^'"\s]*|\.mcp\.json|\.env[\w.]*)['"]`)
	codeWrites = lazy.Regexp(`['"](w|a|x|wb|ab|w\+|r\+|>>?[^'"]*)['"]|(?i)\b(write_?(file|text|bytes)|append_?file|file_put_contents|copy\w*|rename|move|truncate|symlink)`)
)

// code is for a program in another language. Like any script in the project it could do anything, so this finds only what it says plainly.
func (c *call) code(w word) {
	c.execute(literalWord("."))
	hasBackquotes := c.name != "python" && c.name != "node" && strings.Contains(w.text, "`")
	if !w.isKnown || !c.spend(len(w.text)/bytesPerScan) || hasBackquotes || codeReachesOut().MatchString(w.text) {
		c.doubt("code that may reach beyond the project")
		return
	}
	for _, found := range codeReadsEnvironment().FindAllStringSubmatch(w.text, -1) {
		if c.noteVariable(found[2]); found[1] == "" {
			c.mark("environment")
		}
	}
	named := codeNamesFile().FindAllStringSubmatch(w.text, -1)
	writes := named != nil && codeWrites().MatchString(w.text)
	for _, found := range named {
		if c.read(literalWord(found[1] + found[2])); writes {
			c.write(literalWord(found[1] + found[2]))
		}
	}
}

// plainQuery matches one statement or command of SQLite's that only shows what is in its file.
var (
	plainQuery      = lazy.Regexp(`(?i)^\s*(\.(tables|schema|indexes|dump)\b[^\n]*|(select\b|pragma\s+(table|index|foreign_key)_\w+\s*\()[^;]*;?\s*)$`)
	queryReachesOut = lazy.Regexp(`(?i)readfile|writefile|load_extension|fsdir|zipfile|\bedit\W*\(`)
)

func (c *call) sqlite(w word) {
	if !w.isKnown || !plainQuery().MatchString(w.text) || queryReachesOut().MatchString(w.text) {
		c.mark("database")
	}
}

// yq takes its first operand for a file, unless that is an expression.
func (c *call) yq(w word) {
	if !strings.HasPrefix(w.text, ".") || strings.Contains(w.text, "./") {
		c.argument(w)
	}
}
