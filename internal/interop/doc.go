// Package interop tests the release binary against MCP software that shares no
// code with it: the official TypeScript clients, and the Inspector.
//
// Its tests have the build tag "integration" and need Node.js 22. Run them with
// `make test-integration`, which first installs what package-lock.json pins.
package interop
