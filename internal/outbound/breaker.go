package outbound

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"github.com/sony/gobreaker/v2"
)

const (
	// tripAfter is how many tries in a row must meet an outage. It is twice
	// what one read makes, so that a single bad request cannot shut everyone out.
	tripAfter = 2 * (1 + maxRetries)
	// coolOff is how long the breaker stays open before it lets one try through.
	coolOff = 30 * time.Second
)

// How a try is reported to gobreaker. Neither error leaves this file.
var (
	errOutage     = errors.New("outage")
	errNoEvidence = errors.New("no evidence of the service's health")
)

// breaker stops calls to a service that is down, so that they fail at once
// and a write is not sent where its outcome would be unknown.
type breaker struct {
	service service
	circuit *gobreaker.CircuitBreaker[outcome]
	opened  atomic.Pointer[time.Time] // gobreaker does not tell; set before it first refuses
}

func newBreaker(s service, log zerolog.Logger) *breaker {
	b := &breaker{service: s}
	b.circuit = gobreaker.NewCircuitBreaker[outcome](gobreaker.Settings{
		Name:        string(s),
		Timeout:     coolOff,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= tripAfter },
		IsExcluded:  func(err error) bool { return errors.Is(err, errNoEvidence) },
		OnStateChange: func(_ string, _, to gobreaker.State) {
			level := zerolog.InfoLevel
			if to == gobreaker.StateOpen {
				b.opened.Store(new(time.Now()))
				level = zerolog.WarnLevel
			}
			log.WithLevel(level).Stringer("state", to).Msg("circuit breaker changed state")
		},
	})
	return b
}

// guard runs try and counts its outcome, unless the breaker is open.
func (b *breaker) guard(try func() outcome) outcome {
	o, err := b.circuit.Execute(func() (outcome, error) {
		o := try()
		return o, health(o)
	})
	switch {
	case errors.Is(err, gobreaker.ErrOpenState):
		return outcome{verdict: withheld, err: b.service.down(coolOff - time.Since(*b.opened.Load()))}
	case errors.Is(err, gobreaker.ErrTooManyRequests): // another try is finding out
		return outcome{verdict: withheld, err: b.service.down(tryLimit)}
	default:
		return o
	}
}

// health says what an outcome shows about the service. A refusal, an expired
// sign-in and a 429 all show that it is up.
func health(o outcome) error {
	switch {
	case o.verdict == withheld, o.verdict == abandoned:
		return errNoEvidence
	case o.verdict == broken, o.verdict == unhealthy, o.reply.failed():
		return errOutage
	default:
		return nil
	}
}
