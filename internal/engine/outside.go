package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rules"
)

// maxLookups bounds the look-ups of one policy. A call may make more, since a key may have several readings.
const maxLookups, maxLookupsOfCall = 100, 256

// A Datum is one version of named data.
type Datum struct {
	// Version is 0 if none has been put.
	Version int64
	// Value is nil if there is none, and Fault may then say why.
	Value *rules.Value
	Fault error
	// IsUnknown is as in a LookupAnswer.
	IsUnknown bool
}

// Data is what a caller has in memory. For any other name the engine gives a DataNeed.
type Data interface {
	// Datum returns nil for one that is not at hand.
	Datum(name string) *Datum
}

// A DataNeed asks for named data.
type DataNeed struct {
	Name  string
	datum *Datum
}

// Slow is true: data may be large.
func (*DataNeed) Slow() bool { return true }

// Give holds until [Call.Forget].
func (n *DataNeed) Give(d *Datum) { n.datum = d }

// A LookupNeed asks one of the operator's services for a fact.
type LookupNeed struct {
	Agent, Source string
	Key           []string

	name   string
	answer *LookupAnswer
}

// A LookupAnswer is what a LookupNeed is given.
type LookupAnswer struct {
	// Record is for the decision, and Value has its JSON, if any.
	Record *v1.LookupAnswer
	Value  *rules.Value
	// IsFinal means that Record's error is one that trying again would not mend.
	IsFinal bool
	// IsUnknown is set alone where nobody may be asked, as in a backtest. The constraint is then taken as met.
	IsUnknown bool
}

// Slow is true: another service answers.
func (*LookupNeed) Slow() bool { return true }

// Give holds for the rest of the call. Needs may be given theirs in parallel.
func (n *LookupNeed) Give(a LookupAnswer) { n.answer = &a }

// OutsideFacts are those that a decision rests on, for its record.
type OutsideFacts struct {
	Data    []*v1.DataVersion
	Lookups []*v1.LookupAnswer
	// Skipped has the IDs of the constraints whose look-ups were not made, since the call was denied anyway.
	Skipped []string
	// Unanswered means that a constraint was taken as met for want of an answer.
	Unanswered bool
}

// A pending fact is the error of a rule that cannot go on without it.
type pending struct{ need Need }

func (pending) Error() string { return rules.ErrPending.Error() }
func (pending) Unwrap() error { return rules.ErrPending }

// An awaited fact is one that a constraint, or else a label, is waiting for.
type awaitedFact struct {
	need       Need
	constraint *constraint
}

var errNobodyToAsk = fmt.Errorf("a fact %w", rules.ErrNoAnswer)

// outside keeps the rules' interface off decision.
type outside decision

func (o *outside) Data(name string) (*rules.Value, error) {
	datum, need := o.datum(name)
	if datum == nil {
		return nil, pending{need}
	}
	if !slices.ContainsFunc(o.Outside.Data, func(read *v1.DataVersion) bool { return read.Name == name }) {
		o.Outside.Data = append(o.Outside.Data, &v1.DataVersion{Name: name, Version: datum.Version})
	}
	switch {
	case datum.IsUnknown:
		return nil, errNobodyToAsk
	case datum.Fault != nil:
		return nil, fmt.Errorf("the data %q %w", name, datum.Fault)
	case datum.Value == nil:
		return nil, fmt.Errorf("the data %q has not been put", name)
	}
	return datum.Value, nil
}

// datum gives a call one version of each name, until it forgets that.
func (o *outside) datum(name string) (*Datum, *DataNeed) {
	i := slices.IndexFunc(o.data, func(n *DataNeed) bool { return n.Name == name })
	if i < 0 {
		i, o.data = len(o.data), append(o.data, &DataNeed{Name: name})
	}
	need := o.data[i]
	if need.datum == nil && o.agent.Data != nil {
		need.datum = o.agent.Data.Datum(name)
	}
	return need.datum, need
}

func (o *outside) Lookup(name, source string, key []string) (*rules.Value, error) {
	i := slices.IndexFunc(o.lookups, func(n *LookupNeed) bool { return n.Source == source && slices.Equal(n.Key, key) })
	if i < 0 && len(o.lookups) == maxLookupsOfCall {
		return nil, fmt.Errorf("the call needs more look-ups than the limit of %d", maxLookupsOfCall)
	}
	if i < 0 {
		i, o.lookups = len(o.lookups), append(o.lookups, &LookupNeed{Agent: o.who.GetAgent(), Source: source, Key: key, name: name})
	}
	switch a := o.lookups[i].answer; {
	case a == nil:
		return nil, pending{o.lookups[i]}
	case a.IsUnknown:
		return nil, errNobodyToAsk
	case a.IsFinal:
		return nil, fmt.Errorf("the look-up %q cannot be made: %s", name, a.Record.Error)
	case a.Record.Error != "":
		return nil, fmt.Errorf("the look-up %q %w: %s", name, rules.ErrNoAnswer, a.Record.Error)
	default:
		return a.Value, nil
	}
}

// putOff reports whether a rule's error is no finding: it is for a fact that may yet come, or that nobody can be asked for.
func (d *decision) putOff(k *constraint, err error) bool {
	if fact, isPending := errors.AsType[pending](err); isPending {
		d.awaitedFacts = append(d.awaitedFacts, awaitedFact{fact.need, k})
		return true
	}
	isAssumed := errors.Is(err, errNobodyToAsk)
	d.Outside.Unanswered = d.Outside.Unanswered || isAssumed
	return isAssumed
}

// skipLookups spares the operator's services a call that is denied without them.
func (d *decision) skipLookups() {
	d.awaitedFacts = slices.DeleteFunc(d.awaitedFacts, func(fact awaitedFact) bool {
		_, isLookup := fact.need.(*LookupNeed)
		if isLookup && fact.constraint != nil {
			d.Outside.Skipped = append(d.Outside.Skipped, fact.constraint.Id)
		}
		return isLookup
	})
}

// needFacts reports whether the decision must wait for any. Data comes first, since it may make a look-up needless.
func (d *decision) needFacts() bool {
	isData := func(fact awaitedFact) bool { _, is := fact.need.(*DataNeed); return is }
	needsData := slices.ContainsFunc(d.awaitedFacts, isData)
	for _, fact := range d.awaitedFacts {
		if isData(fact) == needsData && !slices.Contains(d.Needs, fact.need) {
			d.Needs = append(d.Needs, fact.need)
		}
	}
	return len(d.awaitedFacts) > 0
}

// answers returns all that the call has looked up.
func (c *Call) answers() (answers []*v1.LookupAnswer) {
	for _, need := range c.lookups {
		if need.answer != nil && need.answer.Record != nil {
			got := need.answer.Record // A cache may share it.
			answers = append(answers, &v1.LookupAnswer{Name: need.name, Source: need.Source, Key: need.Key, Json: got.Json, Error: got.Error, FetchTime: got.FetchTime})
		}
	}
	return answers
}

// dataVersions grows whenever any data that the agent's policies list is replaced. It is -1 if that cannot be told.
func (a Agent) dataVersions() (sum int64) {
	for _, p := range [...]*Policy{a.Own, a.Shared} {
		if p == nil || a.Data == nil {
			continue
		}
		for _, name := range p.Source.Data {
			datum := a.Data.Datum(name)
			if datum == nil {
				return -1
			}
			sum += datum.Version
		}
	}
	return sum
}

func (c *compiler) checkOutside() {
	s := c.Source
	for i, name := range s.Data {
		c.checkFactName(fmt.Sprintf("data[%d]", i), name)
	}
	if len(s.Lookups) > maxLookups {
		c.errorf("lookups", "the policy has %d look-ups, and the limit is %d", len(s.Lookups), maxLookups)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Lookups)) {
		path := "lookups." + name
		c.checkFactName(path, name)
		if lookup := s.Lookups[name]; lookup.GetSource() == "" || lookup.GetKey() == "" {
			c.errorf(path, "the look-up %q needs a source and a key", name)
		} else {
			c.checkFactName(path+".source", lookup.Source)
		}
	}
	for key, isUsed := range map[string]bool{"data": len(s.Data) > 0, "lookups": len(s.Lookups) > 0} {
		if _, isLet := s.Let[key]; isLet && isUsed {
			c.errorf("let."+key, "this let hides the policy's %s from its rules; rename it", key)
		}
	}
}

func (c *compiler) checkFactName(path, name string) {
	if err := rules.CheckFactName(name); err != nil {
		c.errorf(path, "%v", err)
	}
}
