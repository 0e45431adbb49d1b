#include <sys/resource.h>

#include <csignal>
#include <memory>

#include "base/status.h"
#include "cli/command.h"
#include "cli/settings_flags.h"
#include "cli/stop_signal.h"
#include "pipeline/sidecar.h"

namespace shardwire::cli {
namespace {

void PrepareProcess() {
  WatchStopSignals();
  // A peer that hangs up, or a file at its size limit, is an error to handle and not a death.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // The usual soft limit of 1,024 descriptors is below our limit on connections.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

}  // namespace

Command RunCommand() {
  const auto flags = std::make_shared<SettingsFlags>();
  Command command{.name = "run", .summary = "Run the sidecar."};
  flags->AddTo(command, {"--data-dir", "--listen", "--zmq", "--shard", "--http", "--brokers",
                         "--topic-prefix", "--overlay"});
  command.run = [flags]() -> absl::StatusOr<Outcome> {
    SW_ASSIGN(const config::Settings settings, flags->Load());
    PrepareProcess();
    SW_TRY(pipeline::RunSidecar(settings, StopRequested));
    return Outcome::kFine;
  };
  return command;
}

}  // namespace shardwire::cli
