// Package stats says how far a share of a few cases can be trusted.
package stats

import "math"

// Z makes an interval one of 95%.
const Z = 1.959964

// Wilson returns the interval of a share. With no cases it is from 0 to 1.
func Wilson(count, of int) (low, high float64) {
	if of == 0 {
		return 0, 1
	}
	n, k := float64(of), float64(count)
	centre := (k + Z*Z/2) / (n + Z*Z)
	half := Z * math.Sqrt(k*(n-k)/n+Z*Z/4) / (n + Z*Z)
	return max(centre-half, 0), min(centre+half, 1)
}
