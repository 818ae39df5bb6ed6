package rules

import (
	"errors"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// ErrNoSession is the result of an expression that depends on session.labels when Facts.NoSession is set.
var ErrNoSession = errors.New("it reads session.labels, and the request has no session")

const labelsField = types.String("labels")

// sessionless is the variable `session` of a request that has none. Its labels are an error, since
// an empty list would claim that nothing has happened yet.
//
// CEL drops an error that it meets while it compares or prints a whole map. So each use of the
// whole is counted, and fails the expression afterwards.
type sessionless struct {
	traits.Mapper
	wholeUses *int
}

func (s sessionless) Find(key ref.Val) (ref.Val, bool) {
	if key == labelsField {
		return types.WrapErr(ErrNoSession), true
	}
	return s.Mapper.Find(key)
}

func (s sessionless) Get(key ref.Val) ref.Val {
	if key == labelsField {
		return types.WrapErr(ErrNoSession)
	}
	return s.Mapper.Get(key)
}

func (s sessionless) Contains(key ref.Val) ref.Val {
	if key == labelsField {
		return types.WrapErr(ErrNoSession)
	}
	return s.Mapper.Contains(key)
}

func (s sessionless) Equal(other ref.Val) ref.Val {
	*s.wholeUses++
	return s.Mapper.Equal(other)
}

// Size is the first thing that another map asks when it is compared with this one.
func (s sessionless) Size() ref.Val {
	*s.wholeUses++
	return s.Mapper.Size()
}

func (s sessionless) Iterator() traits.Iterator {
	*s.wholeUses++
	return s.Mapper.Iterator()
}
