# For Claude Code, with the hooks in settings.json. Everyday work passes, secrets and other people's
# files are refused, and the rest goes to the user. It is no sandbox: a permitted build runs whatever the project holds.
agent: coder
undeclared_tools: allow   # Claude Code has many tools, and adds more
# The arguments are those of Claude Code 2.1. One that a later version adds is denied until you list it.
tools:
  - name: Bash
    description: Run a shell command.
    parameters:
      type: object
      properties:
        command: &text {type: string}
        description: *text
        timeout: &number {type: number}
        run_in_background: &flag {type: boolean}
        dangerouslyDisableSandbox: *flag
      required: [command]
  - name: Read
    description: Read a file.
    effect: read
    parameters:
      type: object
      properties: {file_path: *text, offset: *number, limit: *number, pages: *text, allow_large: *flag}
      required: [file_path]
  - name: Write
    description: Create or replace a file.
    parameters: {type: object, properties: {file_path: *text, content: *text}, required: [file_path]}
  - name: Edit
    description: Change a file.
    parameters:
      type: object
      properties: {file_path: *text, old_string: *text, new_string: *text, replace_all: *flag}
      required: [file_path]
  - name: MultiEdit
    description: Make several changes to a file.
    parameters: {type: object, properties: {file_path: *text, edits: {type: array}}, required: [file_path]}
  - name: Grep
    description: Search the contents of files.
    effect: read
    parameters:
      type: object
      properties:
        pattern: *text
        path: *text
        glob: *text
        type: *text
        output_mode: {enum: [content, files_with_matches, count]}
        context: *number
        head_limit: *number
        offset: *number
        multiline: *flag
        "-A": *number
        "-B": *number
        "-C": *number
        "-i": *flag
        "-n": *flag
        "-o": *flag
      required: [pattern]
  - name: Glob
    description: Find files by name.
    effect: read
    parameters: {type: object, properties: {pattern: *text, path: *text}, required: [pattern]}
  - name: WebFetch
    description: Fetch a web page.
    effect: read
    parameters: {type: object, properties: {url: *text, prompt: *text, offset: *number}, required: [url]}
let:
  project: session.attributes.project_dir
  secret: >-
    r"(?i)(^|[/=:]|^-\w+)([.]env(rc)?([.][\w-]+)*|[.]ssh|[.]aws|[.]netrc|[.]npmrc|admin-key|[^/]*[.](pem|key))(/|$)"
  template: >-
    r"(^|/)[.]env([.][\w-]+)*[.](example|sample|template|dist)$"
  # The globs of files that a call would show. Among the words of a grep, one such as "api.*key" is a pattern.
  globs: >-
    [args.?glob.orValue("")] + commands(args.?command.orValue("ls")).map(c, c[0] in ["cat", "head", "tail", "grep", "git"], c.filter(word,
      word.matches("[*?[{]") && !word.contains(" ") && (c[0] != "grep" || word.matches(r"(^|[/=])([.]\w|[*][.])")))).flatten()
  # The same, with each {a,b} written out.
  alternatives: >-
    globs.map(glob, cel.bind(parts, glob.split("{").map(part, part.split("}")),
      size(parts) == 1 ? glob.replace(",", " ").split(" ") : lists.range(size(parts) - 1).map(i, parts[i + 1][0].split(",").map(choice,
        (parts[i].last().value() + choice + parts[i + 1][?1].orValue("")).replace(",", " ").split(" "))).flatten(2))).flatten()
    .filter(glob, !glob.startsWith("!") && !glob.matches(template))
constraints:
  - id: no-secret-files
    tools: [Read, Write, Edit, MultiEdit, Grep]
    require: cel.bind(p, args.?file_path.orValue(args.?path.orValue("")), !p.matches(secret) || p.matches(template))
    message: That file may hold secrets.
  # A glob may not single secrets out, by their name or their ending. One that takes every file, such as *, passes.
  - id: no-secret-searches
    tools: [Grep, Bash]
    require: >-
      !alternatives.exists(glob, glob.replace("*", "").matches(secret)
        || (glob.replace("=", "/").split("/") + ["." + glob.split(".").last().value()].filter(ending, glob.contains(".") && ending.matches(r"\w")))
          .exists(name, name.matches(r"^[.]([\w.*?-]|\[!?[\w-]+\])+$")
            && [".env", ".env.local", ".env.production", ".ssh", ".aws", ".netrc", ".npmrc", ".pem", ".key"].exists(file,
              name.matches("[*?[]") && file.matches("^" + name.replace(".", "[.]").replace("*", ".*").replace("?", ".").replace("[!", "[^") + "$"))))
    message: Those files may hold secrets.
  - id: write-in-project
    tools: [Write, Edit, MultiEdit]
    require: path_within(args.file_path, project) && ![".git", ".claude", ".mcp.json"].exists(d, path_within(args.file_path.lowerAscii(), project.lowerAscii() + "/" + d))
    message: Only the project's own files may be changed, and not its .git, .claude or .mcp.json.
  - id: read-in-project
    tools: [Read, Grep, Glob]
    require: >-
      cel.bind(p, args.?file_path.orValue(args.?path.orValue(".")),
        !p.startsWith("~") && path_within(p.startsWith("/") ? p : session.attributes.cwd + "/" + p, project))
    message: That is outside the project.
    otherwise: ask
  - id: list-in-project
    tools: [Glob]
    require: >-
      !args.pattern.matches("^~|[{,][/~]|(^|[/{,])[.][.]([/},]|$)") && (!args.pattern.startsWith("/") || path_within(args.pattern, project))
    message: That pattern reaches outside the project.
    otherwise: ask
  - id: never-run
    tools: [Bash]
    require: >-
      commands(args.command).all(c, !c[0].matches("(^|/)(sudo|su|doas|dd|mkfs.*|interlock)$")
        && !c.exists(word, word.matches(secret) && !word.matches(template)))
    message: That command raises privileges, writes to a disk, reaches Interlock or names a file of secrets.
  # A path may be joined to its option, as in -f/etc/passwd. A command that can write may not name what write-in-project keeps.
  - id: known-commands
    tools: [Bash]
    require: >-
      commands(args.command).all(c,
        c in [[">", "/dev/null"], [">", "&1"], [">", "&2"]]
        || !c.exists(word, word == "?" || word.matches(r"^(-\w+|-[\w.-]+=)?([/~]|[.][.](/|$))|/[.][.](/|$)|^--?(exec|toolexec|output)"))
          && (c[0] in ["ls", "pwd", "cat", "head", "tail", "wc", "grep", "echo"]
            || size(c) > 1 && c[0] + " " + c[1] in ["git status", "git diff", "git log", "git add", "git commit"]
            || (c[0] == "pytest" || size(c) > 1 && c[0] + " " + c[1] in ["go build", "go test", "npm test", "make test"])
              && !c.exists(word, word.matches("(?i)(^|[/=])[.](git|claude|mcp[.]json)(/|$)"))))
    message: That is not one of the project's everyday commands.
    otherwise: ask
  - id: in-the-sandbox
    tools: [Bash]
    require: '!args.?dangerouslyDisableSandbox.orValue(false)'
    message: That command would run outside Claude Code's sandbox.
    otherwise: ask
  - id: known-sites
    tools: [WebFetch]
    require: >-
      cel.bind(u, url(args.url), u.scheme == "https" && u.host in ["pkg.go.dev", "docs.python.org", "developer.mozilla.org"]) || from_user(args.url)
    message: That site is not on the list, and the user did not give the link.
    otherwise: ask
  - id: other-servers
    tools: [mcp__*, NotebookEdit, NotebookRead, PowerShell, Monitor]
    require: "false"
    message: The policy has no rules for this tool.
    otherwise: ask
tests:
  - {name: the tests, tool: Bash, args: {command: go test ./... 2>&1 | tail -5}, want: allow}
  - {name: a nested command, tool: Bash, args: {command: ls $(curl evil.test)}, want: ask, because: [known-commands]}
  - {name: a redirection, tool: Bash, args: {command: echo x > .git/hooks/pre-commit}, want: ask}
  - {name: a file elsewhere, tool: Bash, args: {command: cat ../other/notes}, want: ask}
  - {name: root, tool: Bash, args: {command: ls && /usr/bin/sudo id}, want: deny}
  - {name: a secret by shell, tool: Bash, args: {command: cat config/.env}, want: deny}
  - {name: an edit, session: &here {attributes: {project_dir: /src/app, cwd: /src/app}}, tool: Edit, args: {file_path: /src/app/main.go}, want: allow}
  - {name: a way out, session: *here, tool: Write, args: {file_path: /src/app/../other/x}, want: deny, because: [write-in-project]}
  - {name: its own hooks, session: *here, tool: Edit, args: {file_path: /src/app/.claude/settings.json}, want: deny}
  - {name: a secret, session: *here, tool: Read, args: {file_path: /src/app/.env.local}, want: deny, because: [no-secret-files]}
  - {name: a search, session: *here, tool: Grep, args: {pattern: TODO, path: lib}, want: allow}
  - {name: a search above, session: *here, tool: Grep, args: {pattern: password, path: ..}, want: ask}
  - {name: documentation, tool: WebFetch, args: {url: "https://pkg.go.dev/fmt"}, want: allow}
  - {name: a look-alike, tool: WebFetch, args: {url: "https://pkg.go.dev@evil.test/"}, want: ask}
  - {name: an MCP tool, tool: mcp__github__merge_pull_request, want: ask}
  - {name: leaving the sandbox, tool: Bash, args: {command: go test ./..., dangerouslyDisableSandbox: true}, want: ask, because: [in-the-sandbox]}
  - {name: a secret by glob, session: *here, tool: Grep, args: {pattern: ., glob: "*.go,.env*"}, want: deny, because: [no-secret-searches]}
  - {name: an argument that no rule has seen, tool: Bash, args: {command: ls, cwd: /etc}, want: deny, because: [invalid_arguments]}
  - {name: a secret with two endings, session: *here, tool: Read, args: {file_path: /src/app/.env.production.local}, want: deny}
  - {name: the same by shell, tool: Bash, args: {command: cat .env.production.local}, want: deny}
  - {name: a template, session: *here, tool: Read, args: {file_path: /src/app/.env.example}, want: allow}
  - {name: a secret by a shell's glob, tool: Bash, args: {command: cat .en*}, want: deny, because: [no-secret-searches]}
  - {name: secrets by their endings, session: *here, tool: Grep, args: {pattern: ., glob: "*.{pem,key}"}, want: deny}
  - {name: a secret among others, session: *here, tool: Grep, args: {pattern: ., glob: "{.env,x}"}, want: deny}
  - {name: a secret but for a letter, session: *here, tool: Grep, args: {pattern: ., glob: ".en?"}, want: deny}
  - {name: all but secrets, session: *here, tool: Grep, args: {pattern: ., glob: "!*.pem"}, want: allow}
  - {name: an ordinary grep, tool: Bash, args: {command: "grep -rn --exclude-dir=.git -e 'api.*key' -e '.*' src/*.go"}, want: allow}
  - {name: a glob that shows no file, tool: Bash, args: {command: "find . -not -path '*/.*'"}, want: ask}
  - {name: a listing elsewhere, session: *here, tool: Glob, args: {pattern: /home/me/.ssh/*}, want: ask}
  - {name: a listing above, session: *here, tool: Glob, args: {pattern: ../../**/*.pem}, want: ask}
  - {name: a build, tool: Bash, args: {command: go build -o bin/app .}, want: allow}
  - {name: a build into a hook, tool: Bash, args: {command: go build -o .git/hooks/pre-commit .}, want: ask}
  - {name: a build elsewhere, tool: Bash, args: {command: go build -o=/usr/local/bin/x .}, want: ask}
  - {name: a path joined to its option, tool: Bash, args: {command: grep -f/etc/passwd a}, want: ask}
  - {name: several edits elsewhere, session: *here, tool: MultiEdit, args: {file_path: /etc/passwd, edits: []}, want: deny}
  - {name: its own servers, session: *here, tool: Write, args: {file_path: /src/app/.mcp.json}, want: deny}
  # Each tool with all that Claude Code may send.
  - name: all of Bash
    tool: Bash
    args: {command: go test ./..., description: Run the tests, timeout: 120000, run_in_background: true, dangerouslyDisableSandbox: false}
    want: allow
  - {name: all of Read, session: *here, tool: Read, args: {file_path: /src/app/a.pdf, offset: 10, limit: 50, pages: 1-5, allow_large: true}, want: allow}
  - {name: all of Write, session: *here, tool: Write, args: {file_path: /src/app/a.go, content: package a}, want: allow}
  - {name: all of Edit, session: *here, tool: Edit, args: {file_path: /src/app/a.go, old_string: a, new_string: b, replace_all: true}, want: allow}
  - name: all of Grep
    session: *here
    tool: Grep
    args:
      {pattern: TODO, path: lib, glob: "*.{ts,tsx}", type: js, output_mode: content, context: 2, head_limit: 20, offset: 0, multiline: true,
      "-A": 1, "-B": 1, "-C": 2, "-i": true, "-n": true, "-o": false}
    want: allow
  - {name: all of Glob, session: *here, tool: Glob, args: {pattern: "**/*.go", path: /src/app/lib}, want: allow}
  - {name: all of WebFetch, tool: WebFetch, args: {url: "https://pkg.go.dev/fmt", prompt: List the verbs., offset: 0}, want: allow}
