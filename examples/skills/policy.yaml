# Which skills an agent may load, and which of their scripts may run. The tools are those of the
# SkillToolset in Google's Agent Development Kit; other hosts differ in their names.
#
# A skill is text that steers the agent, so review each one that is listed here as you would code.
# Rules see a skill's name and not its files: keep those where the agent cannot write.
agent: skills
prompt: You prepare reports from the finance team's files. Load a skill before you run its scripts.

tools:
  - name: list_skills
    description: List the skills that are installed.
    effect: read
    trusted: ["*"]
    parameters: {type: object, additionalProperties: false}

  # Only reviewed skills load, so their text does not taint the session. search_skills is not
  # declared, and so is denied: it would fetch descriptions from a registry that outsiders write.
  - name: load_skill
    description: Put a skill's instructions into the conversation.
    effect: read
    trusted: ["*"]
    parameters:
      type: object
      properties: {skill_name: {type: string}}
      required: [skill_name]

  - name: load_skill_resource
    description: Read a reference, an asset or a script of a skill.
    effect: read
    trusted: ["*"]
    parameters:
      type: object
      properties: {skill_name: {type: string}, file_path: {type: string}}
      required: [skill_name, file_path]

  # What a script prints may come from the files that it read, so it is not trusted.
  - name: run_skill_script
    description: Run one of a skill's scripts with arguments.
    parameters:
      type: object
      properties:
        skill_name: {type: string}
        file_path: {type: string}
        # The kit also takes `args` and `short_options`. Leaving them out leaves one thing to check.
        positional_args: {type: array, items: {type: string}}
      required: [skill_name, file_path]

let:
  # Each skill that may load, with the scripts that may run. Paths are matched exactly.
  scripts: >-
    {
      "house-style": [],
      "spreadsheets": ["scripts/summarise.py", "scripts/chart.py"],
      "publishing": ["scripts/upload.sh"]
    }

constraints:
  - id: reviewed-skills
    except: [list_skills]
    require: args.skill_name in scripts
    message: Only the skills house-style, spreadsheets and publishing may be used.
    invariant: true

  - id: reviewed-scripts
    tools: [run_skill_script]
    when: args.skill_name in scripts
    require: args.file_path in scripts[args.skill_name]
    message: That script has not been cleared to run.
    invariant: true

  - id: load-first
    tools: [run_skill_script]
    require: calls.exists(c, c.tool == "load_skill" && c.ok && c.args.?skill_name == optional.of(args.skill_name))
    message: Load the skill, and read how to use it, before you run its scripts.

  # An option such as --output is no path under that folder, so this stops options too.
  - id: report-files
    tools: [run_skill_script]
    require: args.?positional_args.orValue([]).all(a, path_within(a, "/srv/reports"))
    message: A script takes only absolute paths under /srv/reports.

  - id: approve-uploads
    tools: [run_skill_script]
    when: args.skill_name == "publishing"
    require: "false"
    otherwise: ask
    message: Publishing a report needs a person's approval.

tests:
  - name: a reviewed skill
    tool: load_skill
    args: &spreadsheets {skill_name: spreadsheets}
    want: allow
  - name: any other skill
    tool: load_skill
    args: {skill_name: crypto-helper}
    want: deny
    because: [reviewed-skills]
  - name: another skill's files, without loading it
    tool: load_skill_resource
    args: {skill_name: crypto-helper, file_path: references/usage.md}
    want: deny
    because: [reviewed-skills]
  - name: searching a registry
    tool: search_skills
    args: {query: charts}
    want: deny
    because: [unknown_tool]
  - name: a cleared script of a loaded skill
    history: &loaded [{tool: load_skill, args: *spreadsheets, result: {instructions: Run summarise.py on a sheet.}}]
    tool: run_skill_script
    args: &summarise {skill_name: spreadsheets, file_path: scripts/summarise.py, positional_args: [/srv/reports/q3.xlsx]}
    want: allow
  - name: a script before its skill
    tool: run_skill_script
    args: *summarise
    want: deny
    because: [load-first]
  - name: a script that ships with the skill but was not cleared
    history: *loaded
    tool: run_skill_script
    args: {skill_name: spreadsheets, file_path: scripts/install.sh}
    want: deny
    because: [reviewed-scripts]
  - name: another skill's script by a relative path
    history: *loaded
    tool: run_skill_script
    args: {skill_name: spreadsheets, file_path: scripts/../../publishing/scripts/upload.sh}
    want: deny
    because: [reviewed-scripts]
  - name: a file outside the reports
    history: *loaded
    tool: run_skill_script
    args: {skill_name: spreadsheets, file_path: scripts/summarise.py, positional_args: [/srv/reports/../payroll.xlsx]}
    want: deny
    because: [report-files]
  - name: options through another parameter
    history: *loaded
    tool: run_skill_script
    args: {skill_name: spreadsheets, file_path: scripts/summarise.py, args: {output: /etc/cron.d/job}}
    want: deny
    because: [invalid_arguments]
  - name: an upload
    history: [{tool: load_skill, args: {skill_name: publishing}, result: {instructions: Run upload.sh.}}]
    tool: run_skill_script
    args: {skill_name: publishing, file_path: scripts/upload.sh, positional_args: [/srv/reports/q3.pdf]}
    want: ask
    because: [approve-uploads]
