package oauth

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strings"
)

var encoding = base64.RawURLEncoding

// seal signs one kind of string that a client holds and brings back. A made-up
// one is thus refused without a look at the database. It hides nothing.
type seal struct {
	prefix string // tells the kinds apart, for a secret scanner too
	key    []byte
}

// newSeal derives a key for the kind, so that one kind never passes as another.
func newSeal(key []byte, prefix string) seal { return seal{prefix: prefix, key: mac(key, prefix)} }

func (s seal) sign(content string) string {
	return s.prefix + encoding.EncodeToString([]byte(content)) + "." + encoding.EncodeToString(mac(s.key, content))
}

// open undoes sign. It accepts only the very spelling that sign gave, since hashes of that are stored.
func (s seal) open(signed string) (content string, ok bool) {
	encoded, _, _ := strings.Cut(strings.TrimPrefix(signed, s.prefix), ".")
	decoded, err := encoding.DecodeString(encoded)
	if err != nil || !hmac.Equal([]byte(signed), []byte(s.sign(string(decoded)))) {
		return "", false
	}
	return string(decoded), true
}

func mac(key []byte, text string) []byte {
	h := hmac.New(sha256.New, key)
	h.Write([]byte(text))
	return h.Sum(nil)
}

// digest is both PKCE's S256 and how secrets are stored. They are random, so need no salt or stretching.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return encoding.EncodeToString(sum[:])
}
