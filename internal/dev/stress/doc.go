// Package stress holds tests alone. They build the binary and drive it through MCP
// on Linux: under load with kills and a full disk, at each limit, and at ten and a
// hundred times the usual input. They run only when a flag asks; see make stress.
package stress
