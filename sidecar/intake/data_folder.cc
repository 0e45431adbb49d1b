#include "intake/data_folder.h"

#include "base/status.h"
#include "os/secret.h"

namespace shardwire::intake {

absl::StatusOr<std::unique_ptr<DataFolder>> DataFolder::Open(const config::Settings& settings,
                                                             const catalog::Catalog& catalog) {
  SW_ASSIGN(auto journal, store::Journal::Open(settings.data_dir, RandomNumber()));
  SW_ASSIGN(store::Reader reader, store::Reader::Open(settings.data_dir));
  std::unique_ptr<DataFolder> folder(new DataFolder{
      std::move(journal), std::move(reader), watch::State(settings.alerts, catalog.things())});
  SW_ASSIGN(folder->marks, folder->journal->ReadMarks());
  SW_ASSIGN(folder->restored, upkeep::RestoreState(folder->reader, folder->state));
  store::SubscriberRecords subscribers;
  SW_TRY(folder->reader.ReadSubscribers(subscribers));
  folder->book.Load(subscribers);
  folder->state.set_watcher(&folder->book);
  return folder;
}

}  // namespace shardwire::intake
