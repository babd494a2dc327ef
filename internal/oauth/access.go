package oauth

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/bookgate/bookgate/internal/accounts"
	"github.com/bookgate/bookgate/policy"
)

const (
	accessType = "at+jwt"
	// accessLifetime limits only a leaked token. Revocation does not wait for it.
	accessLifetime = time.Hour
	maxAccessToken = 2048
)

// accessClaims are those of RFC 9068, and the grant. Scope only informs: the
// tier in force is read with the grant on every request.
type accessClaims struct {
	jwt.Claims
	Client string `json:"client_id"`
	Scope  string `json:"scope"`
	Grant  string `json:"grant"`
}

// newAccessSigner uses a shared key, since nobody but this server checks its tokens.
func newAccessSigner(key []byte) (jose.Signer, error) {
	return jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: key}, new(jose.SignerOptions).WithType(accessType))
}

func (s *Server) signAccess(g accounts.Grant, scope string) (string, error) {
	now := s.now()
	return jwt.Signed(s.accessSigner).Claims(accessClaims{
		Claims: jwt.Claims{
			Issuer: s.issuer, Audience: jwt.Audience{s.resource}, Subject: g.User, ID: rand.Text(),
			IssuedAt: jwt.NewNumericDate(now), Expiry: jwt.NewNumericDate(now.Add(accessLifetime)),
		},
		Client: g.Client, Scope: scope, Grant: g.ID,
	}).Serialize()
}

// openAccess returns the claims of a token that this server issued for itself, expired or not.
func (s *Server) openAccess(token string) (claims accessClaims, ok bool) {
	if len(token) > maxAccessToken {
		return claims, false
	}
	parsed, err := jwt.ParseSigned(token, []jose.SignatureAlgorithm{jose.HS256})
	if err != nil || parsed.Claims(s.accessKey, &claims) != nil {
		return claims, false
	}
	return claims, parsed.Headers[0].ExtraHeaders[jose.HeaderType] == accessType &&
		claims.Issuer == s.issuer && claims.Audience.Contains(s.resource)
}

// Authenticate returns who presents an access token. Any bad token gives
// [accounts.ErrNoAccess]; another error means that storage failed.
func (s *Server) Authenticate(ctx context.Context, token string) (policy.Caller, error) {
	// go-jose's own validation accepts a token without exp. Without leeway it
	// would also refuse a new one from a replica whose clock is a little ahead.
	claims, ok := s.openAccess(token)
	if !ok || claims.Expiry == nil || !s.now().Before(claims.Expiry.Time()) {
		return policy.Caller{}, accounts.ErrNoAccess
	}
	return s.accounts.CallerOfGrant(ctx, claims.Grant)
}
