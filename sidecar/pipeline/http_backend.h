#pragma once

#include <string>

#include "base/shared.h"
#include "http/backend.h"
#include "pipeline/catalog.h"
#include "pipeline/delivery.h"
#include "pipeline/event_pages.h"
#include "store/reader.h"

namespace shardwire::pipeline {

// What the HTTP thread sees of the sidecar.
class HttpBackend final : public http::Backend {
 public:
  // `delivery` is null where there is no Kafka.
  HttpBackend(store::Reader reader, const Catalog& catalog, const Shared<std::string>& pause_reason,
              const Delivery* delivery)
      : reader_(std::move(reader)),
        catalog_(catalog),
        pause_reason_(pause_reason),
        delivery_(delivery) {}

  absl::StatusOr<http::EventPage> ReadEvents(
      const http::EventQuery& query, absl::FunctionRef<void(std::string_view)> take) override {
    return ReadEventPage(reader_, catalog_.overlay(), query, take);
  }

  std::vector<std::string> ReasonsNotReady() override {
    std::vector<std::string> reasons;
    if (const std::string why = pause_reason_.Get(); !why.empty()) {
      reasons.push_back("intake is paused: " + why);
    }
    if (const std::string why = delivery_ == nullptr ? "" : delivery_->trouble(); !why.empty()) {
      reasons.push_back("Kafka: " + why);
    }
    return reasons;
  }

 private:
  store::Reader reader_;
  const Catalog& catalog_;
  const Shared<std::string>& pause_reason_;
  const Delivery* delivery_;
};

}  // namespace shardwire::pipeline
