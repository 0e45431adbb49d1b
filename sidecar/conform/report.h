#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/instant.h"
#include "conform/finding.h"
#include "conform/printers.h"

namespace shardwire::conform {

// The codes that --allow can name.
const std::vector<std::string_view>& WarningCodes();

struct Policy {
  bool strict = false;
  std::set<std::string, std::less<>> allowed;
  std::vector<std::string> required_kinds;
};

// Judges and counts problems, and prints them as they come, so a file of any size takes little
// memory.
class Report final : public Findings {
 public:
  // Progress goes to standard error, where that is a terminal.
  Report(Policy policy, std::unique_ptr<Printer> printer);

  void BeginInput(std::string name);
  void OnFrame(std::size_t line, std::string_view kind, std::size_t bytes,
               const Problems& problems) override;
  void OnProblem(std::size_t line, const Problem& problem) override;
  // Returns whether the check passed.
  bool Finish();

 private:
  void ShowProgress();
  void ClearProgress();

  Policy policy_;
  std::unique_ptr<Printer> printer_;
  Totals totals_;
  std::set<std::string, std::less<>> missing_kinds_;
  std::string input_;
  std::uintmax_t input_bytes_ = 0;
  std::uintmax_t bytes_read_ = 0;
  bool on_terminal_;
  bool progress_shown_ = false;
  Millis next_progress_;
};

}  // namespace shardwire::conform
