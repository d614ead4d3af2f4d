// Package chaos is the fault suite, and has only tests. Clients run sales on real
// orderd and Redis processes while these are killed, frozen, cut off and starved;
// then every reply is checked against the history. It runs on Linux.
//
// `go test` runs the short form and `make chaos` the long one. docs/guarantees.md
// has the method.
package chaos
