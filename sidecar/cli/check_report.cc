#include "cli/check_report.h"

#include "base/json_writer.h"
#include "base/limits.h"
#include "base/text.h"

namespace shardwire::cli {
namespace {

constexpr std::string_view kJsonStart = R"({"problems":[)";

std::string Counted(std::size_t count, std::string_view noun) {
  return Cat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace

CheckReport::CheckReport(Format format, std::ostream& out) : format_(format), out_(out) {}

void CheckReport::AddFrame(std::string_view file, std::size_t line, const Problems& problems) {
  ++frames_;
  for (const Problem& problem : problems) {
    Print(file, line, problem);
    ++(problem.severity == Severity::kError ? errors_ : warnings_);
  }
}

void CheckReport::Print(std::string_view file, std::size_t line, const Problem& problem) {
  const bool is_error = problem.severity == Severity::kError;
  const std::string_view severity = is_error ? "error" : "warning";
  if (format_ == Format::kText) {
    const std::string code = problem.code == "schema" ? "" : Cat(" [", problem.code, "]");
    out_ << Printable(Cat(file, ":", line, ": ", severity, ": ",
                          ValidUtf8(problem.Located(), 2 * kKiB), code))
         << '\n';
    return;
  }
  std::string text(errors_ + warnings_ == 0 ? kJsonStart : ",");
  JsonWriter(text)
      .BeginObject()
      .Field("file", ValidUtf8(file, 4 * kKiB))
      .Field("line", line)
      .Field("severity", severity)
      .Field("code", problem.code)
      .Field("pointer", problem.pointer)
      .Field("message", problem.Message())
      .EndObject();
  out_ << text;
}

void CheckReport::Finish() {
  if (format_ == Format::kJson) {
    out_ << (errors_ + warnings_ == 0 ? kJsonStart : "") << R"(],"frames":)" << frames_ << "}\n";
  } else {
    out_ << Counted(frames_, "frame") << ", " << Counted(errors_, "error") << ", "
         << Counted(warnings_, "warning") << '\n';
  }
}

}  // namespace shardwire::cli
