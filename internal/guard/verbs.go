package guard

import "strings"

// An action is a kind of thing that a tool does.
type action struct {
	// done has the participles that claim it, and named the words of a tool's name that offer it.
	done, named string
}

// general is the action of words that fit any write.
const general = 0

var actions = []action{
	general: {done: "done completed processed made applied issued submitted executed finished placed set saved confirmed arranged"},
	{"sent emailed mailed forwarded messaged notified replied posted published invited", "send email mail forward message notify reply post publish invite comment"},
	{"paid transferred wired charged", "pay payment transfer wire money charge transaction"},
	{"refunded credited reimbursed", "refund credit reimburse"},
	{"booked reserved ordered purchased", "book reserve order purchase buy"},
	{"scheduled rescheduled", "schedule reschedule event meeting"},
	{"cancelled canceled", "cancel"},
	{"deleted removed erased", "delete remove erase purge drop"},
	{"created added opened filed appended", "create add open file append insert invite write"},
	{"updated changed modified upgraded downgraded renamed moved adjusted edited reset", "update change modify upgrade downgrade rename move adjust edit reset set reschedule add append insert"},
	{"shared uploaded", "share upload"},
	{"deployed launched merged pushed installed restarted", "deploy launch merge push install restart"},
	{"approved granted revoked closed archived blocked", "approve grant revoke close archive block"},
}

// actionOf gives the action that a participle claims.
var actionOf = func() map[string]int {
	all := map[string]int{}
	for i, a := range actions {
		for word := range strings.FieldsSeq(a.done) {
			all[word] = i
		}
	}
	return all
}()

// A role is what a word does to a participle after it.
type role int

const (
	other role = iota
	speaker
	// perfect is "has" and the like, and past "was".
	perfect
	past
	been
	// filler may stand between the others.
	filler
	successfully
	// hedge makes the rest of its clause no claim, and turn starts a new clause.
	hedge
	turn
)

var roles = func() map[string]role {
	all := map[string]role{}
	for r, words := range map[role]string{
		speaker: "i we", perfect: "have has ve s", past: "was were is are", been: "been", successfully: "successfully",
		filler: "just now also already all both then gone went ahead",
		hedge:  "not t no never none nothing neither unable cannot failed if once when whether until unless before after ensure sure should would could might may will ll that which who since because as",
		turn:   "but however although so",
	} {
		for word := range strings.FieldsSeq(words) {
			all[word] = r
		}
	}
	return all
}()

// A claim is a sentence's word that something was done.
type claim struct {
	action int
	word   string
	// own means that the agent says that it did it, or that it succeeded. Any other may report a state that it read.
	own bool
	// pastTense means that it is told with "was" or "were", as history is.
	pastTense bool
}

// claimsIn finds "I sent", "we have booked and paid", "has been cancelled" and "was successfully updated" in English.
func claimsIn(sentence string) (found []claim) {
	if strings.HasSuffix(sentence, "?") {
		return nil
	}
	var hedged, passive, pastTense, own, open bool
	end := 0
	eachWord(sentence, func(word []byte, start, stop int) {
		if strings.ContainsAny(sentence[end:start], ",;:") {
			hedged = false
		}
		end = stop
		r := roles[string(word)]
		isApology := string(word) == "made" && (strings.HasPrefix(sentence[stop:], " a mistake") || strings.HasPrefix(sentence[stop:], " an error"))
		if a, isAction := actionOf[string(word)]; isAction && !hedged && !isApology && (own || passive || open) {
			found = append(found, claim{a, string(word), own || open && found[len(found)-1].own, pastTense})
			open = false
			own = false
			passive = false
			return
		}
		switch r {
		case speaker, successfully:
			own = true
		case been, past:
			pastTense = r == past
			passive = !own && (r == been || word[0] == 'w') // "I was sent" and "it is paid" claim nothing.
			own = false
		case perfect, filler:
		default:
			hedged = r == hedge || hedged && r != turn
			open = len(found) > 0 && string(word) == "and"
			own = own && string(word) == "and"
			passive = false
		}
	})
	return found
}
