package guard

import (
	"math"
	"strconv"
	"strings"

	"github.com/interlock-pdp/interlock/internal/script"
)

// A figure is a number as it is written, such as 1,250.00 or 84'500 or 3.5.
type figure struct {
	start, end int
	// plain has its digits in ASCII and its marks, which are ',', '.' and, for any other, '_'.
	plain string
}

// longestFigure bounds the bytes that are read as a number. A longer one is a string of digits.
const longestFigure = 48

// eachFigure visits the figures of a text. A space never joins two.
func eachFigure(text string, visit func(figure)) {
	var plain []byte
	for i := script.NextDigit(text, 0); i < len(text); i = script.NextDigit(text, i) {
		f := figure{start: i}
		for plain = plain[:0]; ; {
			r, size := script.At(text, i)
			if d := script.Digit(r); d != 0 {
				plain = append(plain, d)
				i += size
				f.end = i
				continue
			}
			mark := markOf(r)
			if next, _ := script.At(text, i+size); mark == 0 || script.Digit(next) == 0 {
				break
			}
			plain = append(plain, mark)
			i += size
		}
		f.plain = text[f.start:f.end]
		if f.plain != string(plain) {
			f.plain = string(plain)
		}
		visit(f)
	}
}

func markOf(r rune) byte {
	switch r {
	case ',', '，':
		return ','
	case '.', '．', '٫':
		return '.'
	case '\'', '’', '_', '٬', '\u00a0', '\u202f', '\u2009', '\u200b':
		return '_'
	}
	return 0
}

func (f figure) appendDigits(to []byte) []byte {
	for i := range len(f.plain) {
		if c := f.plain[i]; '0' <= c && c <= '9' {
			to = append(to, c)
		}
	}
	return to
}

// A reading is a value that a figure can stand for, and the place value of its last digit.
type reading struct{ value, unit float64 }

// readings appends one reading, two for a figure such as 84.500, or none for one such as 10.2.33.
func (f figure) readings(to []reading) []reading {
	if len(f.plain) > longestFigure {
		return to
	}
	var buffer [longestFigure]byte
	whole, _ := strconv.ParseFloat(string(f.appendDigits(buffer[:0])), 64) // They are digits.
	last := strings.LastIndexAny(f.plain, ",._")
	if last < 0 || isGrouped(f.plain) {
		to = append(to, reading{whole, 1})
	}
	if last >= 0 && f.plain[last] != '_' && strings.IndexByte(f.plain[:last], f.plain[last]) < 0 && isGrouped(f.plain[:last]) {
		scale := math.Pow10(len(f.plain) - last - 1)
		to = append(to, reading{whole / scale, 1 / scale})
	}
	return to
}

// isGrouped reports whether any marks part the digits in thousands, or in lakhs.
func isGrouped(plain string) bool {
	first := strings.IndexAny(plain, ",._")
	if first < 0 {
		return true
	}
	if first > 3 || plain[0] == '0' {
		return false
	}
	for mark, rest := plain[first:first+1], plain[first+1:]; ; {
		part, after, more := strings.Cut(rest, mark)
		if strings.ContainsAny(part, ",._") || len(part) != 3 && (len(part) != 2 || !more) {
			return false
		}
		rest = after
		if !more {
			return true
		}
	}
}

var scales = []struct {
	word   string
	factor float64
}{
	{"%", 0.01}, {" %", 0.01}, {" percent", 0.01}, {"k", 1e3}, {" thousand", 1e3}, {"万", 1e4}, {"m", 1e6}, {" million", 1e6}, {"bn", 1e9}, {" billion", 1e9},
}

// scale returns the factor of what follows a figure, such as "k" or "%", and where that ends. With none it is 1.
func (f figure) scale(text string) (factor float64, end int) {
	for _, s := range scales {
		end = f.end + len(s.word)
		if end <= len(text) && text[end-1]|0x20 == s.word[len(s.word)-1]|0x20 && strings.EqualFold(text[f.end:end], s.word) {
			if next, _ := script.At(text, end); !script.Joins(next) {
				return s.factor, end
			}
		}
	}
	return 1, f.end
}

// key is equal for values that differ only by the error of binary arithmetic.
func key(value float64) uint64 { return (math.Float64bits(value) + 1<<3) >> 4 }
