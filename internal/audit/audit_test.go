package audit

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/interlock-pdp/interlock/internal/digest"
)

func keysOf(t *testing.T, letter string) *Keys {
	k, err := Derive(strings.Repeat(letter, MinSecretBytes))
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func TestASealedTextOpensOnlyUnchangedAtItsPlaceWithItsSecret(t *testing.T) {
	ours, theirs := keysOf(t, "a"), keysOf(t, "b")
	rapid.Check(t, func(t *rapid.T) {
		plain, place := rapid.SliceOf(rapid.Byte()).Draw(t, "plain"), rapid.SliceOf(rapid.Byte()).Draw(t, "place")
		sealed := ours.Seal(plain, place)
		if got, err := ours.Open(sealed, place); err != nil || !bytes.Equal(got, plain) {
			t.Fatalf("got %x, %v", got, err)
		}
		if _, err := theirs.Open(sealed, place); !errors.Is(err, ErrOtherSecret) {
			t.Fatalf("another secret: %v", err)
		}
		if _, err := ours.Open(sealed, append(place, 0)); !errors.Is(err, ErrAltered) {
			t.Fatalf("another place: %v", err)
		}
		at := rapid.IntRange(0, len(sealed)-1).Draw(t, "at")
		if _, err := ours.Open(sealed[:at], place); err == nil {
			t.Fatal("a cut text opens")
		}
		sealed[at] ^= rapid.ByteMin(1).Draw(t, "flip")
		if _, err := ours.Open(sealed, place); err == nil {
			t.Fatal("a changed text opens")
		}
	})
}

func TestIDsHoldTheirTimeAndSortByIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := time.UnixMicro(rapid.Int64Range(0, 250e15).Draw(t, "micros"))
		id, first, next := NewID(at), FirstID(at), FirstID(at.Add(time.Microsecond))
		if !TimeOf(id).Equal(at) || id.Version() != 7 || id.Variant() != uuid.RFC4122 || bytes.Compare(first[:], id[:]) >= 0 || bytes.Compare(id[:], next[:]) >= 0 {
			t.Fatalf("%v at %v", id, at)
		}
	})
}

func TestALinkHoldsOnlyForItsRecordsInOrder(t *testing.T) {
	k, start := keysOf(t, "a"), Link{Writer: uuid.UUID{1}}
	records := []digest.Sum{{1}, {2}}
	first := k.Extend(start, records)
	if err := k.Check(start, first, records); err != nil {
		t.Fatal(err)
	}
	for name, err := range map[string]error{
		"reordered": k.Check(start, first, []digest.Sum{{2}, {1}}),
		"cut":       k.Check(start, first, records[:1]),
		"skipped":   k.Check(start, k.Extend(first, records), records),
		"spliced":   k.Check(k.Extend(start, nil), k.Extend(first, records), records),
		"forged":    k.Check(start, keysOf(t, "b").Extend(start, records), records),
	} {
		if err == nil {
			t.Errorf("a chain that was %s holds", name)
		}
	}
}

// Stored data is in this format. Do not update these values: add a format.
func TestFormatOneStaysReadable(t *testing.T) {
	k := keysOf(t, "a")
	r := Record{ID: uuid.UUID{1}, Kind: Decision, Subject: uuid.UUID{2}, Agent: "shop", Session: []byte{3}, Tool: "pay", Verdict: 2, Test: true, Tags: []string{"cap"}}
	r.Body, _ = hex.DecodeString("015833970dc4d86241b9bb46ef17d859f1cca6790f3fb8ecd9bdb9392e26adca57dd3411b86fe464cfcf08eea1e5895d70")
	if plain, err := k.Open(r.Body, r.Place()); string(plain) != "body" {
		t.Errorf("got %q, %v", plain, err)
	}
	link := k.Extend(Link{Writer: uuid.UUID{4}}, []digest.Sum{r.Digest()})
	if got := hex.EncodeToString(link.Signature); got != "015833970d4f46387e2796f38efe4c1ff5c9a882a992d0038519a48b86957864da94577dca2e37d0d7fc83f506e57f605410fa38d6c8f37c6429e4f2f9bbaf582d35500a0a" {
		t.Errorf("the signature is %s", got)
	}
}

func TestATombstoneKeepsItsRecordsDigestAndFitsNoOther(t *testing.T) {
	k := keysOf(t, "a")
	rapid.Check(t, func(t *rapid.T) {
		r := Record{ID: uuid.UUID{1}, Tags: rapid.SliceOf(rapid.String()).Draw(t, "tags")}
		r.Body = k.Seal(rapid.SliceOf(rapid.Byte()).Draw(t, "body"), r.Place())
		want, remains := r.Digest(), rapid.SliceOf(rapid.Byte()).Draw(t, "remains")
		k.Erase(&r, rapid.Int64Min(1).Draw(t, "erasure"), remains)
		if plain, sum, err := k.Read(&r); err != nil || sum != want || !bytes.Equal(plain, remains) {
			t.Fatalf("got %x, %x, %v", plain, sum, err)
		}
		moved, recited, unmarked := r, r, r
		moved.ID, recited.Erasure, unmarked.Erasure = uuid.UUID{2}, r.Erasure^2, 0
		for _, other := range []Record{moved, recited, unmarked} {
			if _, _, err := k.Read(&other); !errors.Is(err, ErrAltered) {
				t.Fatalf("%v: got %v", other, err)
			}
		}
	})
}

func TestKeysFollowARotationAndNeverGoBack(t *testing.T) {
	both, err := Derive(strings.Repeat("a", MinSecretBytes), strings.Repeat("b", MinSecretBytes))
	if err != nil {
		t.Fatal(err)
	}
	old, fresh, rotated := keysOf(t, "a"), keysOf(t, "b"), both.Rotated()
	before, after := both.Seal(nil, nil), rotated.Seal(nil, nil)
	if _, err := both.Open(after, nil); err != nil || both.Fingerprint() != old.Fingerprint() || rotated.Rotated() != nil {
		t.Fatalf("before the change: %v", err)
	}
	if err := old.Adopt(after, rotated.Retired()); !errors.Is(err, ErrOtherSecret) {
		t.Errorf("without the new secret: %v", err)
	}
	for _, k := range []*Keys{both, fresh} {
		err := errors.Join(k.Adopt(after, rotated.Retired()), k.Adopt(before, nil))
		if _, unopened := k.Open(before, nil); err != nil || unopened != nil || k.Fingerprint() != rotated.Fingerprint() {
			t.Errorf("after the change: %v, %v", err, unopened)
		}
		first := old.Extend(Link{}, nil)
		second := k.Extend(first, nil)
		if err := k.Check(first, second, nil); err != nil || !errors.Is(k.Check(second, old.Extend(second, nil), nil), ErrRetired) {
			t.Errorf("a chain must go on under the new secret only: %v", err)
		}
	}
}
