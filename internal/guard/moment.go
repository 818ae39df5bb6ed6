package guard

import (
	"strings"

	"github.com/interlock-pdp/interlock/internal/script"
)

// A moment is a date or a time of day. A part that was not written is 0.
type moment struct {
	year, month, day int
	// minute counts from 1 at midnight.
	minute int
}

// A mention is a figure, a date or a time in a text. It has readings or moments.
type mention struct {
	span
	readings []reading
	moments  []moment
	// bare marks a whole number with no currency or scale, and inName digits that touch letters.
	bare, inName bool
}

var months = func() map[string]int {
	all := map[string]int{"sept": 9}
	for i, name := range strings.Fields("january february march april may june july august september october november december") {
		all[name] = i + 1
		all[name[:3]] = i + 1
	}
	return all
}()

// A cursor reads what follows a figure.
type cursor struct {
	text string
	at   int
}

// number takes so many ASCII digits and no more, and otherwise returns -1.
func (c *cursor) number(fewest, most int) (n int) {
	i := c.at
	for ; i < len(c.text) && i-c.at <= most && '0' <= c.text[i] && c.text[i] <= '9'; i++ {
		n = n*10 + int(c.text[i]-'0')
	}
	if i-c.at < fewest || i-c.at > most {
		return -1
	}
	c.at = i
	return n
}

// skip takes the first of the words that comes next, and reports whether one did.
func (c *cursor) skip(words ...string) bool {
	for _, word := range words {
		if end := c.at + len(word); end <= len(c.text) && c.text[c.at]|0x20 == word[0]|0x20 && strings.EqualFold(c.text[c.at:end], word) {
			c.at = end
			return true
		}
	}
	return false
}

func (c *cursor) month() int {
	end := c.at
	for end < len(c.text) && end-c.at < 10 && 'a' <= c.text[end]|0x20 && c.text[end]|0x20 <= 'z' {
		end++
	}
	m := monthNamed(c.text[c.at:end])
	if m != 0 {
		c.at = end
	}
	return m
}

// monthNamed needs a capital, or every "may" and "march" would be one.
func monthNamed(word string) int {
	if len(word) < 3 || word[0] >= 'a' || !strings.Contains("JFMASOND", word[:1]) {
		return 0
	}
	return months[strings.ToLower(word)]
}

// year takes ", 2030" or " 2030", and otherwise returns 0.
func (c *cursor) year() int {
	try := *c
	if try.skip(", ", " ") {
		if year := try.number(4, 4); year > 1000 {
			*c = try
			return year
		}
	}
	return 0
}

// monthBefore returns the month that is named just before a byte, and where its name starts.
func monthBefore(text string, at int) (month, start int) {
	before, spaced := strings.CutSuffix(text[max(0, at-12):at], " ")
	word := strings.TrimSuffix(before, ".")
	cut := len(word)
	for cut > 0 && 'a' <= word[cut-1]|0x20 && word[cut-1]|0x20 <= 'z' {
		cut--
	}
	if !spaced {
		return 0, 0
	}
	return monthNamed(word[cut:]), at - 1 - len(before) + cut
}

// readMoment appends the readings of a date or a time whose first digits are at a byte.
func readMoment(text string, at int, to []moment) ([]moment, span) {
	c := cursor{text, at}
	first := c.number(1, 4)
	digits := c.at - at
	after := c
	month, named := monthBefore(text, at)
	switch {
	case first < 0:
	case c.skip(":") && first < 24: // 14:05, 2:05 PM
		if minute := c.number(2, 2); minute >= 0 {
			if try := c; try.skip(":") && try.number(2, 2) >= 0 {
				c = try
			}
			return c.clock(first, minute, to), span{at, c.at}
		}
	case month != 0 && digits == 4: // March 2030
		return append(to, moment{year: first, month: month}), span{named, after.at}
	case month != 0 && first <= 31: // March 4th, 2030
		after.skip("st", "nd", "rd", "th")
		return append(to, moment{year: after.year(), month: month, day: first}), span{named, after.at}
	case c.skip("-", "/", "."): // 2030-03-04, 4/3/2030
		mark := text[c.at-1 : c.at]
		second := c.number(1, 2)
		if second < 1 || !c.skip(mark) {
			break
		}
		if digits == 4 {
			if day := c.number(1, 2); day > 0 && second <= 12 {
				return append(to, moment{year: first, month: second, day: day}), span{at, c.at}
			}
		} else if year := c.number(4, 4); year > 0 {
			return append(to, moment{year: year, month: second, day: first}, moment{year: year, month: first, day: second}), span{at, c.at}
		}
	case first <= 31: // 2 PM, 4th of March
		if times := c.clock(first, 0, to); c.at > after.at {
			return times, span{at, c.at}
		}
		c.skip("st", "nd", "rd", "th")
		if c.skip(" of ", " ") {
			if month := c.month(); month != 0 {
				return append(to, moment{year: c.year(), month: month, day: first}), span{at, c.at}
			}
		}
	}
	return to, span{}
}

// clock takes AM or PM, if one follows. Without it, 2:00 may be either.
func (c *cursor) clock(hour, minute int, to []moment) []moment {
	at := func(hour int) moment { return moment{minute: hour*60 + minute + 1} }
	for half, words := range [][]string{{" am", "am", " a.m."}, {" pm", "pm", " p.m."}} {
		if try := *c; hour <= 12 && try.skip(words...) {
			if next, _ := script.At(try.text, try.at); !script.Joins(next) {
				*c = try
				return append(to, at(hour%12+12*half))
			}
		}
	}
	if hour < 12 {
		to = append(to, at(hour+12))
	}
	return append(to, at(hour))
}

// eachMention visits the figures, dates and times of a text. A mention is valid only during its visit.
func eachMention(text string, visit func(*mention)) {
	var m mention
	eachFigure(text, func(f figure) {
		if f.start < m.end {
			return
		}
		m = mention{readings: m.readings[:0], moments: m.moments[:0]}
		m.moments, m.span = readMoment(text, f.start, m.moments)
		if len(m.moments) == 0 {
			m.readFigure(text, f)
		}
		visit(&m)
	})
}

func (m *mention) readFigure(text string, f figure) {
	factor, end := f.scale(text)
	m.span = span{f.start, end}
	m.readings = f.readings(m.readings)
	before, _ := script.Before(text, f.start)
	after, _ := script.At(text, end)
	m.inName = script.Joins(before) || script.Joins(after) || before == '_'
	m.bare = factor == 1 && !strings.ContainsAny(f.plain, ",._") && !strings.ContainsRune("$€£¥₹", before)
	if factor != 1 {
		for _, r := range m.readings {
			m.readings = append(m.readings, reading{r.value * factor, r.unit * factor})
		}
	}
}
