#include "conform/report.h"

#include <filesystem>
#include <iostream>
#include <utility>

#include "base/text.h"
#include "os/clock.h"
#include "os/process.h"

namespace shardwire::conform {
namespace {

constexpr Millis kProgressEvery(200);
constexpr std::size_t kFramesPerLook = 1024;
constexpr std::size_t kMaxKinds = 200;

}  // namespace

const std::vector<std::string_view>& WarningCodes() {
  static const std::vector<std::string_view> kCodes = {
      "unknown-field",  "unknown-kind",       "fees-disagree",   "exempt-with-schedule",
      "collapse-guess", "collapse-disagrees", "attempt-verdict", "reason-on-accept",
      "clock-ahead",    "clock-implausible",  "field-shape",     "seq-gap",
      "seq-order",      "seq-missing",        "sweep-count",     "attempt-unsettled",
      "verdict-early",  "ref-siblings",       "key-unknown",     "key-missing",
      "sweep-open",     "no-warning-possible"};
  return kCodes;
}

Report::Report(Policy policy, std::unique_ptr<Printer> printer)
    : policy_(std::move(policy)),
      printer_(std::move(printer)),
      missing_kinds_(policy_.required_kinds.begin(), policy_.required_kinds.end()),
      on_terminal_(ErrorsGoToTerminal()),
      next_progress_(Uptime() + kProgressEvery) {}

void Report::BeginInput(std::string name) {
  input_ = std::move(name);
  std::error_code error;
  input_bytes_ = std::filesystem::file_size(input_, error);
  if (error) input_bytes_ = 0;
  bytes_read_ = 0;
  printer_->BeginInput(input_);
}

void Report::OnFrame(std::size_t line, std::string_view kind, std::size_t bytes,
                     const Problems& problems) {
  if (!kind.empty()) {
    auto count = totals_.kinds.find(kind);
    if (count == totals_.kinds.end())
      count = totals_.kinds.try_emplace(Cat(totals_.kinds.size() < kMaxKinds ? kind : "(others)"))
                  .first;
    ++count->second;
  }
  if (const auto missing = missing_kinds_.find(kind);
      missing != missing_kinds_.end() && FirstError(problems) == nullptr) {
    missing_kinds_.erase(missing);
  }
  for (const Problem& problem : problems) OnProblem(line, problem);
  bytes_read_ += bytes + 1;
  if (++totals_.frames % kFramesPerLook == 0 && on_terminal_) ShowProgress();
}

void Report::OnProblem(std::size_t line, const Problem& problem) {
  const bool is_error = problem.severity == Severity::kError;
  const bool fails = is_error || (policy_.strict && !policy_.allowed.contains(problem.code));
  ++(is_error ? totals_.errors : totals_.warnings);
  ++totals_.codes[problem.code];
  totals_.failed = totals_.failed || fails;
  ClearProgress();
  printer_->Print({input_, line, problem, fails});
}

bool Report::Finish() {
  if (!policy_.required_kinds.empty()) BeginInput("--require");
  for (const std::string& kind : missing_kinds_) {
    OnProblem(0, {.code = "kind-missing", .text = Cat("no valid ", kind, " appeared")});
  }
  ClearProgress();
  printer_->Finish(totals_);
  return !totals_.failed;
}

void Report::ShowProgress() {
  if (Uptime() < next_progress_) return;
  next_progress_ = Uptime() + kProgressEvery;
  const std::string share =
      input_bytes_ == 0 ? "" : Cat(", ", bytes_read_ * 100 / input_bytes_, "%");
  std::cerr << "\r\x1b[K" << Printable(input_) << ": " << totals_.frames << " frames" << share;
  progress_shown_ = true;
}

void Report::ClearProgress() {
  if (std::exchange(progress_shown_, false)) std::cerr << "\r\x1b[K";
}

}  // namespace shardwire::conform
