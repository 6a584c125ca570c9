// Package board owns the files of a workflow root, in conductor-board's format,
// and every change of state in them. Verbs, dispatcher and panel share it.
//
// A [Root] names the files. [Root.Change] changes a run through the methods of
// [Status], and [Root.Update] changes any of the files together. [Root.Load] and
// [Root.Watch] follow a root without a lock.
//
// It guarantees that:
//   - a change holds a lock that conductor-board honours too, and writes nothing
//     if its function returns an error;
//   - a file is replaced whole, and fields that it does not know survive;
//   - a card is done only with a passing verdict on the receipt as it is now,
//     and while a dispatcher with a checker owns the run, only by [Status.Judge];
//   - a run that ends is put in runs/ and history/, whoever ended it.
package board
