package wire

import (
	"errors"
	"io"
	"iter"
)

// A Piece is what one event adds to one part of a reply.
type Piece struct {
	// Part is nil for an event about the whole reply, which holds none of the model's words.
	Part *Part
	// Text is what it adds to the answer, and Ends means that the part is now whole.
	Text string
	Ends bool

	// event has only this part's share of the vendor's. It has no data if there is nothing to pass on.
	event event
}

// A decoder fills one reply from a stream.
type decoder interface {
	decode(e event, data Object) ([]Piece, error)
	// finish is called at the end of the stream.
	finish()
}

// An encoder writes the one stream that a client gets, from however many replies.
type encoder interface {
	// relay passes on one of the vendor's events. isFirst is false after the first reply.
	relay(p Piece, isFirst bool) []event
	// begin, say and end write a part of text bit by bit, and whole writes any part.
	begin(p *Part) []event
	say(p *Part, text string) []event
	end(p *Part) []event
	whole(p *Part) []event
	// paragraph sets the next text apart from what came before, where the API has no blocks to do that.
	paragraph()
	close(last *Reply, parts []*Part, usage Object) []event
	fail(body Value) []event
	keepAlive() string
}

// A VendorError is a failure that the vendor told of within a stream.
type VendorError struct{ event event }

func (e *VendorError) Error() string { return "the vendor's stream failed" }

// ReadStream yields the pieces of a reply, which is complete once they have ended with no error. A keep-alive is a piece with nothing.
func (r *Request) ReadStream(stream io.Reader, most int) (*Reply, iter.Seq2[Piece, error]) {
	reply := &Reply{api: r.API}
	d, events := r.decoder(r, reply), serverSentEvents(stream, most)
	if r.isArray {
		events = arrayItems(stream)
	}
	return reply, func(yield func(Piece, error) bool) {
		var failure error
		for e, err := range events {
			pieces := []Piece{{}}
			if failure = err; err == nil && len(e.data) > 0 {
				pieces, failure = decode(d, e)
			}
			if failure != nil {
				break
			}
			for _, p := range pieces {
				if !yield(p, nil) {
					return
				}
			}
		}
		d.finish()
		if failure == nil && !reply.isWhole {
			failure = ErrCut
		}
		if failure == nil {
			failure = reply.propose()
		}
		if failure != nil {
			yield(Piece{}, failure)
		}
	}
}

const doneMark = "[DONE]"

func decode(d decoder, e event) ([]Piece, error) {
	data := strict(e.data)
	switch {
	case data == nil && string(e.data) != doneMark:
		return nil, errors.New("an event is not one JSON object with distinct keys")
	case data.Text("type") == "error", data.Get("type") == nil && data.Get("error") != nil && isEmpty(data.Get("choices")):
		return nil, &VendorError{e}
	case e.name != "" && data.Get("type") != nil && e.name != data.Text("type"):
		return nil, errors.New("an event's name is not its type")
	}
	return d.decode(e, data)
}

// A Stream makes the bytes of the client's.
type Stream struct {
	encoder encoder
	isArray bool
	began   bool
	// resumed is set after the first reply.
	resumed bool
}

// NewStream returns the one for a request's reply.
func (r *Request) NewStream() *Stream { return &Stream{encoder: r.encoder(r), isArray: r.isArray} }

func (s *Stream) bytes(events []event) (b []byte) {
	for _, e := range events {
		switch {
		case e.data == nil:
			continue
		case !s.isArray:
			b = e.appendTo(b)
		case s.began:
			b = append(append(b, ",\n"...), e.data...)
		default:
			b = append(append(b, '['), e.data...)
		}
		s.began = true
	}
	return b
}

// Relay passes on a piece as the vendor wrote it. It writes nothing of a call.
func (s *Stream) Relay(p Piece) []byte {
	if p.event.data == nil || p.Part != nil && p.Part.Kind == Call {
		return nil
	}
	return s.bytes(s.encoder.relay(p, !s.resumed))
}

// Begin opens a part of text, for Say.
func (s *Stream) Begin(p *Part) []byte { return s.bytes(s.encoder.begin(p)) }

// Say adds to a part that has begun.
func (s *Stream) Say(p *Part, text string) []byte {
	if text == "" {
		return nil
	}
	return s.bytes(s.encoder.say(p, text))
}

// End closes a part whose item has all that was said.
func (s *Stream) End(p *Part) []byte { return s.bytes(s.encoder.end(p)) }

// Whole writes a part from its item, so that the client gets exactly what was checked.
func (s *Stream) Whole(p *Part) []byte { return s.bytes(s.encoder.whole(p)) }

// Resume says that what follows is not of the reply so far.
func (s *Stream) Resume() {
	s.resumed = true
	s.encoder.paragraph()
}

// Close takes all the parts that the client was given.
func (s *Stream) Close(last *Reply, parts []*Part, earlier []*Reply) []byte {
	return s.closed(s.encoder.close(last, parts, last.usageWith(earlier)))
}

// Fail ends the stream with the body of an error.
func (s *Stream) Fail(body Value) []byte { return s.closed(s.encoder.fail(body)) }

// FailAs ends it as the vendor did.
func (s *Stream) FailAs(e *VendorError) []byte { return s.closed([]event{e.event}) }

func (s *Stream) closed(events []event) []byte {
	if s.isArray {
		return append(s.bytes(events), ']')
	}
	return s.bytes(events)
}

// KeepAlive is what the API's clients pass over.
func (s *Stream) KeepAlive() []byte { return []byte(s.encoder.keepAlive()) }

const comment = ": waiting\n\n"

// paragraphs is for the APIs in which all text runs together.
type paragraphs struct{ hasText, needsBreak bool }

func (p *paragraphs) paragraph() { p.needsBreak = p.hasText }

// lead returns what must stand before the next text.
func (p *paragraphs) lead() string {
	needsBreak := p.needsBreak
	p.hasText, p.needsBreak = true, false
	if needsBreak {
		return "\n\n"
	}
	return ""
}
