package personal

// An issuer gives out numbers whose first four digits are from low to high.
type issuer struct {
	low, high         int
	shortest, longest int
	// rare marks a range so wide or so little used that a word must say that the number is a card's.
	rare bool
}

var issuers = []issuer{
	{4000, 4999, 16, 16, false}, {4000, 4999, 13, 13, false}, {4000, 4999, 19, 19, false}, // Visa
	{5100, 5599, 16, 16, false}, {2221, 2720, 16, 16, false}, // Mastercard
	{3400, 3499, 15, 15, false}, {3700, 3799, 15, 15, false}, // American Express
	{3000, 3059, 14, 16, false}, {3600, 3699, 14, 16, false}, {3800, 3999, 14, 16, false}, // Diners Club
	{3500, 3599, 16, 19, false}, {1800, 1800, 15, 15, true}, {2131, 2131, 15, 15, true}, // JCB
	{6011, 6011, 16, 19, false}, {6440, 6599, 16, 19, false}, // Discover
	{6200, 6299, 16, 19, false}, {8100, 8299, 16, 19, true}, // UnionPay, RuPay
	{2200, 2205, 16, 19, false}, {9792, 9792, 16, 16, false}, // Mir, Troy
	{5018, 5038, 16, 19, false}, {6304, 6304, 16, 19, false}, {6759, 6763, 16, 19, false}, // Maestro
	{5000, 5099, 12, 19, true}, {5600, 6999, 12, 19, true}, // Maestro, and national schemes
}

// cardAt returns the number of groups of the longest card number at i, or 0.
func (s *scan) cardAt(r *run, i int) (found int) {
	g := r.groups[i:]
	if len(r.digits)-g[0].from < 12 || g[0].joint == '.' || s.wordBefore(g[0].start) {
		return 0
	}
	prefix := 0
	for _, d := range r.digits[g[0].from:][:4] {
		prefix = prefix*10 + int(d-'0')
	}
	// Among other numbers, short groups would make a card of every tenth stretch of a table.
	whole := i == 0 && len(g) <= mostGroups
	for n := 1; n <= len(g) && g[n-1].to-g[0].from <= 19; n++ {
		if n > 1 && (g[n-1].joint != g[1].joint || !whole && g[n-2].len() < 4) {
			break
		}
		digits := r.digitsOf(g[:n])
		if len(digits) < 12 || g[0].len() < 4 && n < len(g) || n < len(g) && g[n].joint == '.' || s.wordAfter(g[n-1].end) || !luhn(digits) {
			continue
		}
		for _, is := range issuers {
			if is.low <= prefix && prefix <= is.high && is.shortest <= len(digits) && len(digits) <= is.longest &&
				(!is.rare || s.hintBefore(g[0].start, farHint) == cardHint) && !s.plusBefore(g[0].start) {
				found = n
			}
		}
	}
	return found
}

func luhn(digits []byte) bool {
	sum := 0
	for i, c := range digits {
		d := int(c - '0')
		if (len(digits)-i)%2 == 0 {
			d = d*2%10 + d/5
		}
		sum += d
	}
	return sum%10 == 0
}
