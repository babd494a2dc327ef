// Package browsertest drives a real Chromium through bookgate's pages, with a
// virtual authenticator in place of a person's finger.
//
// The browser resolves no host but localhost and 127.0.0.1, and passkeys work
// only on the first. A script error or a breach of a page's content security
// policy fails the test.
//
// It is for tests with the build tag integration, and is not linked into the binary.
package browsertest
