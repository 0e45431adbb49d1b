#include "os/process.h"

#include <fcntl.h>
#include <io.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "os/windows/win32.h"

namespace shardwire {
namespace {

std::atomic<bool> stop_requested = false;

bool IsConsole(DWORD stream, DWORD wanted_mode) {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(stream), &mode) != 0 && (mode & wanted_mode) == wanted_mode;
}

BOOL WINAPI OnConsoleEvent(DWORD event) {
  if (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT)
    return stop_requested.exchange(true) ? FALSE : TRUE;
  // The window is closing. The process ends when this returns, or after five seconds.
  stop_requested = true;
  Sleep(INFINITE);
  return TRUE;
}

}  // namespace

void PrepareProcess() {
  for (const int stream : {0, 1, 2}) _setmode(stream, _O_BINARY);
  // The console is the shell's too, so it gets its code page back.
  static const UINT kShellsCodePage = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] { SetConsoleOutputCP(kShellsCodePage); });
  for (const DWORD stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
    if (DWORD mode = 0; GetConsoleMode(GetStdHandle(stream), &mode) != 0)
      SetConsoleMode(GetStdHandle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
}

void WatchStopSignals() { SetConsoleCtrlHandler(OnConsoleEvent, TRUE); }
bool StopRequested() { return stop_requested; }
void RequestStop() { stop_requested = true; }

// Windows has no signals for these cases, and no low limit on sockets.
void PrepareToServe() {}

std::size_t OpenFileLimit() { return SIZE_MAX; }

bool InputIsTerminal() { return IsConsole(STD_INPUT_HANDLE, 0); }

// A shell sets the console's mode anew for each prompt.
void ShowTyping(bool shows) {
  HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
  if (DWORD mode = 0; GetConsoleMode(input, &mode) != 0)
    SetConsoleMode(input, shows ? mode | ENABLE_ECHO_INPUT : mode & ~DWORD{ENABLE_ECHO_INPUT});
}

// A console that cannot show colours would print their codes.
bool OutputIsTerminal() { return IsConsole(STD_OUTPUT_HANDLE, ENABLE_VIRTUAL_TERMINAL_PROCESSING); }
bool ErrorsGoToTerminal() {
  return IsConsole(STD_ERROR_HANDLE, ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}
// The C library has no word for a pipe that is being closed, and says EINVAL.
bool ReaderHasLeft() { return errno == EPIPE || errno == EINVAL; }

}  // namespace shardwire
