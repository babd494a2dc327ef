package outbound

import (
	"fmt"
	"time"

	"github.com/bookgate/bookgate/providers"
)

// service is a service's name for people. Its methods word the refusals.
type service string

// tryLater keeps a model from reporting an outage as a full restaurant.
const tryLater = "Try again in a minute. This says nothing about what is free or booked there."

func (s service) unanswered(cause error) *providers.Error {
	return providers.Refuse(providers.ProviderUnavailable, "No complete answer came from %s.", s).Then(tryLater).Because(cause)
}

func (s service) failing(status int) *providers.Error {
	return providers.Refuse(providers.ProviderUnavailable, "%s is failing (HTTP %d).", s, status).Then(tryLater)
}

func (s service) unusable(what string) *providers.Error {
	return providers.Refuse(providers.ProviderUnavailable, "%s answered with %s.", s, what).
		Then("Try again later, or use %s directly. This says nothing about what is free or booked there.", s)
}

func (s service) down(wait time.Duration) *providers.Error {
	return providers.Refuse(providers.ProviderUnavailable, "%s keeps failing, so bookgate has stopped calling it for now.", s).
		Then("Try again in %s.", inWords(wait))
}

func (s service) throttled() *providers.Error {
	return providers.Refuse(providers.RateLimited, "%s is limiting this account's requests.", s).Then("Try again in a minute.")
}

func (s service) paused(wait time.Duration) *providers.Error {
	return providers.Refuse(providers.RateLimited, "%s has asked this account to wait.", s).Then("Try again in %s.", inWords(wait))
}

func (s service) overBudget(perMinute int, browsing bool, wait time.Duration) *providers.Error {
	spent := "its budget"
	if browsing {
		spent = "the share for searches of its budget"
	}
	return providers.Refuse(providers.RateLimited, "This account has used %s for requests to %s (%d a minute).", spent, s, perMinute).
		Then("Try again in %s.", inWords(wait))
}

func (s service) unreached(cause error) *providers.Error {
	return providers.Refuse(providers.ProviderUnavailable, "bookgate did not reach %s, and sent nothing.", s).
		Then("Try again in a minute.").Because(cause)
}

func (s service) unconfirmed(cause error) *providers.Error {
	return providers.Refuse(providers.OutcomeUnknown, "No complete answer came from %s, which may have carried out the request.", s).
		Then("Find out whether it did before trying again.").Because(cause)
}

func (s service) malformed(cause error) *providers.Error {
	return providers.Refuse(providers.Internal, "bookgate could not form its request to %s, and sent nothing.", s).
		Then("Tell the person; the cause is in the server's log.").Because(cause)
}

// inWords rounds a wait up, so that whoever waits that long is not refused again.
func inWords(wait time.Duration) string {
	switch seconds := (wait + time.Second - 1) / time.Second; {
	case seconds <= 1:
		return "1 second"
	case seconds < 120:
		return fmt.Sprintf("%d seconds", seconds)
	default:
		return fmt.Sprintf("%d minutes", (seconds+59)/60)
	}
}
