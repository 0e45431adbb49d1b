#include <gtest/gtest.h>

#include "store/format.h"
#include "store/journal.h"
#include "store/reader.h"
#include "support/faulty_disk.h"
#include "support/scratch_folder.h"

namespace shardwire::store {
namespace {

struct FormatOneFolder : ScratchFolder {
  FormatOneFolder() {
    std::filesystem::copy(PROJECT_ROOT "/tests/fixtures/format-1/data/journal.db", path());
  }

  // Every event, and the checkpoint as the rules are given it.
  std::string Contents() const {
    Reader reader = Reader::Open(path()).value();
    std::string all;
    reader.Salvage([&](const Record& record) { return !all.append(record.event).empty(); },
                   [](const absl::Status& fault) { ADD_FAILURE() << fault; });
    const auto take = [&](std::string_view chunk) {
      all.append(chunk);
      return absl::OkStatus();
    };
    EXPECT_GT(reader.ReadCheckpoint(take).value(), 0);
    return all;
  }

  void ExpectToOpenWith(const std::string& contents) const {
    EXPECT_TRUE(Contents() == contents);
    EXPECT_GT(Journal::Open(path(), 2).value()->CursorOf("kafka").position, 0);
    EXPECT_EQ(Reader::Open(path()).value().format().value(), 3);
    EXPECT_TRUE(Contents() == contents);
  }
};

TEST(Migration, AKillOrAPowerLossAtAnyPointLeavesAFolderThatOpensWhole) {
  const std::string contents = FormatOneFolder().Contents();
  bool finished = false;
  for (std::int64_t operations = 0; !finished; ++operations) {
    SCOPED_TRACE(operations);
    for (const int one_write_in : {1, 2, 1000}) {  // Of those not synced. A kill keeps all.
      const FormatOneFolder folder;
      FaultyDisk disk;
      disk.LosePowerAfter(operations);
      finished = Journal::Open(folder.path(), 1).ok();
      ASSERT_FALSE(finished && operations < 5);
      int writes = 0;
      disk.RestorePower([&] { return ++writes % one_write_in == 0; });
      folder.ExpectToOpenWith(contents);
    }
  }
}

TEST(Migration, AFullDiskAtAnyPointLeavesAFolderThatOpensWhole) {
  const std::string contents = FormatOneFolder().Contents();
  bool finished = false;
  for (std::int64_t operations = 0; !finished; ++operations) {
    SCOPED_TRACE(operations);
    const FormatOneFolder folder;
    FaultyDisk disk;
    disk.FillAfter(operations);
    const absl::Status status = Journal::Open(folder.path(), 1).status();
    finished = status.ok();
    ASSERT_FALSE(finished && operations < 5);
    EXPECT_FALSE(IsFatal(status)) << status;
    disk.Set(FaultyDisk::Fault::kNone);
    folder.ExpectToOpenWith(contents);
  }
}

}  // namespace
}  // namespace shardwire::store
