#include "intake/recorder.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "os/file.h"
#include "support/scratch_folder.h"

namespace shardwire::intake {
namespace {

bool AnyFileHolds(const std::string& folder, std::string_view text) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (ReadTextFile(entry.path().string()).value().find(text) != std::string::npos) return true;
  }
  return false;
}

TEST(Recorder, ADroppedEventIsLeftInNoFile) {
  const ScratchFolder folder;
  const auto journal = store::Journal::Open(folder.path(), 1).value();
  watch::State state({}, std::make_shared<catalog::Things>());
  Recorder recorder(*journal, state, {.max_age = Millis(1), .max_size = kMiB}, {});
  EventLog log(journal->last());
  log.Append({.type = "x", .route = {.topic = "t", .shard = "s"}},
             [](JsonWriter& json) { json.BeginObject().Field("acct", "Zanzibar").EndObject(); });
  ASSERT_TRUE(recorder.Commit(log, {}, {}, {}).ok());
  ASSERT_TRUE(AnyFileHolds(folder.path(), "Zanzibar"));

  EXPECT_FALSE(recorder.Trim(std::nullopt, Millis(9)).value()) << "no checkpoint yet";
  ASSERT_TRUE(journal->Write(store::CheckpointChunk{.position = 1, .is_last = true}).ok());
  EXPECT_TRUE(recorder.Trim(std::nullopt, std::chrono::minutes(1)).value());
  EXPECT_FALSE(recorder.Trim(std::nullopt, std::chrono::minutes(1)).value());
  EXPECT_FALSE(AnyFileHolds(folder.path(), "Zanzibar"));
}

}  // namespace
}  // namespace shardwire::intake
