// Joins each shard's option book to its link. On the main thread.
#pragma once

#include <map>
#include <string>

#include "control/option_book.h"
#include "pipeline/intake.h"

namespace shardwire::pipeline {

class OptionsDesk {
 public:
  explicit OptionsDesk(link::Sessions& sessions) : sessions_(sessions) {}

  void OnFrame(const Intake::Result& result);
  void Tick(Millis now);

  // An empty `shard` stands for the only one that is connected.
  absl::StatusOr<std::string> Choose(const std::string& shard) const;
  // `shard` is from Choose.
  const control::OptionBook& book(const std::string& shard) const { return books_.at(shard); }
  absl::StatusOr<control::OptionBook::Ticket> Set(const std::string& shard,
                                                  const control::Values& changes, Millis now);
  absl::StatusOr<control::OptionBook::Ticket> Save(const std::string& shard, Millis now);

  // For a clean stop.
  void SaveAll(Millis now);
  bool AwaitsAnswer() const;
  void WarnOfUnsaved() const;

 private:
  bool IsConnected(const std::string& shard) const;
  control::OptionBook::Ticket Send(const std::string& shard, control::OptionBook::Sending sending);

  link::Sessions& sessions_;
  std::map<std::string, control::OptionBook> books_;
};

}  // namespace shardwire::pipeline
