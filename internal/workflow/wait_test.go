package workflow

import (
	"testing"
	"time"
)

func TestTheLongestWaitStaysWithinACallsRequests(t *testing.T) {
	const requestsPerPoll, requestsPerCall = 7, 2000 // a poll for a ref without a pipeline is the dearest
	p := poller{limit: maxWait, interval: time.Second}
	for waited := time.Duration(0); waited < p.limit; {
		waited += p.pause()
	}
	if p.polls*requestsPerPoll > requestsPerCall {
		t.Errorf("%d polls", p.polls)
	}
}
