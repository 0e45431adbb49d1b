#include "os/process.h"

#ifdef SHARDWIRE_STATIC
#include <nss.h>
#endif
#include <sys/resource.h>
#include <termios.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>

namespace shardwire {
namespace {

std::atomic<bool> stop_requested = false;

}  // namespace

void PrepareProcess() {
#ifdef SHARDWIRE_STATIC
  // The system's other resolvers are modules for its own C library, and would crash ours.
  __nss_configure_lookup("hosts", "files dns");
  // OpenSSL knows only Debian's place. These are Debian's, Fedora's, SUSE's and Alpine's.
  for (const char* file :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(file, R_OK) == 0) setenv("SSL_CERT_FILE", file, /*replace=*/0);
  }
#endif
}

void WatchStopSignals() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool StopRequested() { return stop_requested; }
void RequestStop() { stop_requested = true; }

void PrepareToServe() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // The usual soft limit of 1,024 descriptors is below our limit on connections.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

std::size_t OpenFileLimit() {
  rlimit files{};
  return getrlimit(RLIMIT_NOFILE, &files) == 0 ? files.rlim_cur : SIZE_MAX;
}

bool InputIsTerminal() { return isatty(STDIN_FILENO) == 1; }

void ShowTyping(bool shows) {
  termios terminal{};
  if (tcgetattr(STDIN_FILENO, &terminal) != 0) return;
  terminal.c_lflag = shows ? terminal.c_lflag | ECHO : terminal.c_lflag & ~tcflag_t{ECHO};
  std::signal(
      SIGINT, shows ? SIG_DFL : [](int number) {
        ShowTyping(true);
        std::raise(number);
      });
  tcsetattr(STDIN_FILENO, TCSANOW, &terminal);
}

bool OutputIsTerminal() { return isatty(STDOUT_FILENO) == 1; }
bool ErrorsGoToTerminal() { return isatty(STDERR_FILENO) == 1; }
bool ReaderHasLeft() { return errno == EPIPE; }

}  // namespace shardwire
