package oauth_test

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

func TestAnAccessTokenLastsExactlyAnHour(t *testing.T) {
	t.Parallel()
	f := setup(t)
	tokens := f.connect()
	f.Advance(-2 * time.Second)
	gt.Equal(t, "the user, where the clock is behind", f.caller(tokens).User, f.user.ID)
	f.Advance(time.Hour + time.Second)
	gt.Equal(t, "the user, in the last second", f.caller(tokens).User, f.user.ID)
	f.Advance(time.Second)
	gt.Equal(t, "refused", f.refuses(tokens.Get("access_token")), true)
	gt.Contains(t, f.Challenge(true), `error="invalid_token"`, `resource_metadata="`)
}

func TestAnAccessTokenThatIsWrongInOneWayIsRefused(t *testing.T) {
	t.Parallel()
	f := setup(t)
	tokens := f.connect()
	good := gt.Args{"iss": issuer, "aud": resource, "exp": f.Now().Add(time.Hour).Unix(), "grant": f.caller(tokens).Grant}
	sign := func(key []byte, typ jose.ContentType, claims gt.Args) string {
		signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: key}, new(jose.SignerOptions).WithType(typ))
		gt.Must(t, err)
		token, err := jwt.Signed(signer).Claims(map[string]any(claims)).Serialize()
		gt.Must(t, err)
		return token
	}
	key := f.AccessKey()
	gt.Equal(t, "the good token is refused", f.refuses(sign(key, "at+jwt", good)), false)

	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none","typ":"at+jwt"}`)) + "." + strings.Split(tokens.Get("access_token"), ".")[1] + "."
	for fault, token := range map[string]string{
		"nothing":          "",
		"a megabyte":       strings.Repeat("a.", 1<<19),
		"a refresh token":  tokens.Get("refresh_token"),
		"no signature":     unsigned,
		"another key":      sign(f.Keys.Page, "at+jwt", good),
		"another type":     sign(key, "JWT", good),
		"another issuer":   sign(key, "at+jwt", good.With("iss", "https://other.example.com")),
		"another audience": sign(key, "at+jwt", good.With("aud", "https://other.example.com/mcp")),
		"no audience":      sign(key, "at+jwt", good.With("aud", []string{})),
		"no expiry":        sign(key, "at+jwt", good.With("exp", nil)),
		"no such grant":    sign(key, "at+jwt", good.With("grant", "con_none")),
	} {
		gt.Equal(t, fault+" is refused", f.refuses(token), true)
	}
}
