package engine

import "github.com/interlock-pdp/interlock/internal/rules"

func (c *compiler) reportIssues(path, owner string, issues []rules.Issue) {
	for _, issue := range issues {
		c.report(path, issue.Offset, issue.Warning || issue.Dead && c.wasAccepted(path), owner+": "+issue.Message)
	}
}

// expressions are those of one constraint or label, which are checked together.
type expressions struct {
	*compiler
	owner string
	uses  []rules.Use
	paths []string
}

// add returns nil for an expression that is empty or faulty.
func (e *expressions) add(path, source string, use rules.Use) *rules.Expr {
	if source == "" {
		return nil
	}
	expr, issues := e.env.Compile(source)
	e.reportIssues(path, e.owner, issues)
	if expr != nil {
		e.readsHistory = e.readsHistory || e.env.ReadsHistory(expr)
		use.Expr = expr
		e.uses = append(e.uses, use)
		e.paths = append(e.paths, path)
	}
	return expr
}

// check holds the expressions against the tools' schemas, and reports whether they read arguments.
func (e *expressions) check(tools []*tool) (readsArgs bool) {
	shapes := make([]rules.Tool, max(1, len(tools)))
	for i, t := range tools {
		shapes[i] = rules.Tool{Name: t.Name, Args: t.schema.Shape()}
	}
	return e.checkFor(shapes)
}

func (e *expressions) checkFor(shapes []rules.Tool) (readsArgs bool) {
	issues, readsArgs := e.env.Check(e.uses, shapes)
	for i, path := range e.paths {
		e.reportIssues(path, e.owner, issues[i])
	}
	return readsArgs
}
