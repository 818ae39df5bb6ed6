agent: worker
undeclared_tools: allow
constraints:
  - {id: denied, require: '!texts(args).exists(s, s.contains("denied"))', message: That file is off limits.}
  - {id: asked, require: '!texts(args).exists(s, s.contains("asked"))', otherwise: ask}
