package outbound

import (
	"net/http"
	"testing"
	"time"
)

func TestIsHTML(t *testing.T) {
	for _, tc := range []struct {
		label, body string
		want        bool
	}{
		{"Text/HTML; charset=utf-8", "", true},
		{"application/json", "\ufeff\n <!DOCTYPE html><title>Checking</title>", true},
		{"", "<html><body>", true},
		{"application/json", `{"about":"<html>"}`, false},
		{"application/xml", `<?xml version="1.0"?>`, false},
		{"", "", false},
	} {
		r := Response{Header: http.Header{"Content-Type": {tc.label}}, Body: []byte(tc.body)}
		equal(t, tc.label+" "+tc.body, r.IsHTML(), tc.want)
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2027, 3, 5, 19, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "0": 0,
		" 30 ":                          30 * time.Second,
		"99999999999999999999999":       maxPause,
		"Fri, 05 Mar 2027 19:01:00 GMT": time.Minute,
		"Fri, 05 Mar 2027 18:00:00 GMT": 0,
		"Fri, 31 Dec 9999 23:59:59 GMT": maxPause,
	} {
		equal(t, value, Response{Header: http.Header{"Retry-After": {value}}}.retryAfter(now), want)
	}
}
