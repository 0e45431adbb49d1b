// This process's signals, limits and standard streams.
#pragma once

#include <cstddef>

namespace shardwire {

// The first thing that the program does. Afterwards text is UTF-8, and streams carry plain bytes.
void PrepareProcess();

// After this, a first SIGINT, SIGTERM or Ctrl-C asks for a clean stop, and a second one quits.
void WatchStopSignals();
bool StopRequested();
void RequestStop();

// For a process that holds many sockets, and must outlive a peer that hangs up or a full disk.
void PrepareToServe();
// How many files and sockets it may have open.
std::size_t OpenFileLimit();

bool InputIsTerminal();
// For a password. The terminal shows typing again after a Ctrl-C too.
void ShowTyping(bool shows);
bool OutputIsTerminal();
bool ErrorsGoToTerminal();
// Whether the last write failed because the program that read it has ended.
bool ReaderHasLeft();

}  // namespace shardwire
