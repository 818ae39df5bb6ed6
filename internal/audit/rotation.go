package audit

import (
	"encoding/hex"
	"slices"
)

// Fingerprint names the current secret without revealing it.
func (k *Keys) Fingerprint() string { return hex.EncodeToString(k.current().header[1:]) }

// Generation counts the secrets that came before the one that made a sealed text or a signature.
// One that has never been current comes after all that have.
func (k *Keys) Generation(made []byte) int {
	ring := *k.ring.Load()
	if i := indexOf(ring, made); i >= 0 {
		return i
	}
	return len(ring)
}

// Retired returns the key material of the earlier secrets, oldest first. It must be stored sealed.
func (k *Keys) Retired() (retired [][]byte) {
	ring := *k.ring.Load()
	for _, old := range ring[:len(ring)-1] {
		retired = append(retired, old.material)
	}
	return retired
}

// Rotated returns the keys as they would be with the next secret current, or nil if every secret
// that was given has been current. It leaves k as it is.
func (k *Keys) Rotated() *Keys {
	ring := *k.ring.Load()
	for _, next := range k.given {
		if indexOf(ring, next.header) < 0 {
			rotated := &Keys{given: k.given}
			longer := append(slices.Clone(ring), next)
			rotated.ring.Store(&longer)
			return rotated
		}
	}
	return nil
}

// Adopt makes current the secret that sealed a text, given what Retired returned under that
// secret. It never goes back to an earlier one.
func (k *Keys) Adopt(sealed []byte, retired [][]byte) error {
	current := k.maker(sealed)
	if current == nil {
		return ErrOtherSecret
	}
	ring := make([]*key, 0, len(retired)+1)
	for _, material := range retired {
		old, err := newKey(material)
		if err != nil {
			return err
		}
		ring = append(ring, old)
	}
	ring = append(ring, current)
	for {
		had := k.ring.Load()
		if at := indexOf(*had, sealed); at >= 0 && at < len(*had)-1 { // It has been retired since.
			return nil
		}
		if k.ring.CompareAndSwap(had, &ring) {
			return nil
		}
	}
}
