#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>

#include "event/problem.h"

namespace shardwire::cli {

// Prints `check`'s problems as they come, so that a file of any size takes little memory.
class CheckReport {
 public:
  enum class Format { kText, kJson };

  CheckReport(Format format, std::ostream& out);

  void AddFrame(std::string_view file, std::size_t line, const Problems& problems);
  void Finish();

  std::size_t errors() const { return errors_; }
  std::size_t warnings() const { return warnings_; }

 private:
  void Print(std::string_view file, std::size_t line, const Problem& problem);

  Format format_;
  std::ostream& out_;
  std::size_t frames_ = 0;
  std::size_t errors_ = 0;
  std::size_t warnings_ = 0;
};

}  // namespace shardwire::cli
