// Package domain holds every business rule of orderd, and nothing else: it does
// no I/O and reads no clock.
//
// [Decide] turns a [Command] into events, and [Apply] folds an event into a
// [State]. Decide changes state only by calling Apply, so stored state is always
// what a replay of the events gives. Each business verb has one file, with its
// command, its events and its rule. An [Auditor] checks a history against the
// invariants that those rules keep.
package domain
