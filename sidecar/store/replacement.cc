#include "store/replacement.h"

#include <filesystem>

#include "os/file.h"
#include "store/format.h"

namespace shardwire::store {
namespace {

constexpr const char* kToDelete = "replaced";

absl::Status MoveFiles(const std::string& data_dir, const std::filesystem::path& old_files) {
  namespace fs = std::filesystem;
  const std::string staging = StagingPath(data_dir);
  if (fs::exists(JournalPath(staging))) {
    for (const char* ending : {"-shm", "-wal", ""}) {
      const fs::path old = JournalPath(data_dir) + ending;
      if (fs::exists(old)) fs::rename(old, old_files / old.filename());
    }
    SW_TRY(PutInPlace(JournalPath(staging), JournalPath(data_dir)));
  }
  if (fs::exists(WitnessPath(staging)))
    SW_TRY(PutInPlace(WitnessPath(staging), WitnessPath(data_dir)));
  if (old_files.filename() != kToDelete) fs::rename(old_files, data_dir / old_files.filename());
  fs::remove_all(staging);
  return absl::OkStatus();
}

}  // namespace

absl::Status ReplaceWithStaged(const std::string& data_dir, const std::string& set_aside) {
  const auto old_files =
      std::filesystem::path(StagingPath(data_dir)) / (set_aside.empty() ? kToDelete : set_aside);
  std::error_code error;
  std::filesystem::create_directory(old_files, data_dir, error);
  return error ? Failure(old_files.string(), ": ", error.message()) : FinishReplacement(data_dir);
}

absl::Status FinishReplacement(const std::string& data_dir) {
  namespace fs = std::filesystem;
  const std::string staging = StagingPath(data_dir);
  try {
    if (!fs::exists(staging)) return absl::OkStatus();
    fs::path old_files;
    for (const fs::directory_entry& entry : fs::directory_iterator(staging)) {
      if (entry.is_directory()) old_files = entry.path();
    }
    if (!old_files.empty()) return MoveFiles(data_dir, old_files);
    if (!fs::exists(JournalPath(data_dir))) {
      return absl::FailedPreconditionError(
          Cat("a restore into ", data_dir, " was cut short; run `shardwire store restore` again"));
    }
    fs::remove_all(staging);
  } catch (const fs::filesystem_error& error) {
    return Failure(error.path1().string(), ": ", error.code().message());
  }
  return absl::OkStatus();
}

}  // namespace shardwire::store
