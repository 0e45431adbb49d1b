#include "kafka/transactions.h"

#include <array>
#include <cstring>

#include "base/status.h"
#include "kafka/conf.h"

namespace shardwire::kafka {
namespace {

constexpr int kTimeoutMs = 2000;

using Error = Owned<rd_kafka_error_t, rd_kafka_error_destroy>;
using Partitions = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

void DestroyUnjoined(rd_kafka_t* consumer) {
  rd_kafka_destroy_flags(consumer, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

std::string CureFor(rd_kafka_resp_err_t code, const Options& options) {
  const bool denied = code == RD_KAFKA_RESP_ERR_TRANSACTIONAL_ID_AUTHORIZATION_FAILED ||
                      code == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED ||
                      code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED;
  if (!denied) return {};
  return Cat("; grant this client Write on the transactional id ", options.transactional_id,
             ", and Read on the group of that name and on the topic ", options.FullName("server"));
}

absl::Status Check(rd_kafka_error_t* result, std::string_view doing, const Options& options) {
  const Error error(result);
  if (!error) return absl::OkStatus();
  const std::string message = Cat("cannot ", doing, ": ", rd_kafka_error_string(result),
                                  CureFor(rd_kafka_error_code(result), options));
  return rd_kafka_error_is_retriable(result) != 0 ? absl::DeadlineExceededError(message)
                                                  : Failure(message);
}

// An offset must be filed under some partition that exists.
Partitions BookmarkSlot(const Options& options) {
  Partitions list(rd_kafka_topic_partition_list_new(1));
  rd_kafka_topic_partition_list_add(list.get(), options.FullName("server").c_str(), 0);
  return list;
}

}  // namespace

// Left open, a transaction would hold up read_committed consumers until it timed out.
Transactions::~Transactions() {
  if (phase_ == Phase::kOpen) Error(rd_kafka_abort_transaction(client_, kTimeoutMs / 2)).reset();
}

absl::Status Transactions::Init() {
  return Check(rd_kafka_init_transactions(client_, kTimeoutMs), "start transactions", options_);
}

absl::StatusOr<std::optional<Bookmark>> Transactions::ReadBookmark() {
  SW_ASSIGN(Conf conf, BookmarkReaderConf(options_));
  std::array<char, 512> why{};
  const Owned<rd_kafka_t, DestroyUnjoined> consumer(
      rd_kafka_new(RD_KAFKA_CONSUMER, conf.get(), why.data(), why.size()));
  if (!consumer) return Failure("cannot read the cursor in Kafka: ", why.data());
  static_cast<void>(conf.release());  // The client owns it now.

  const Partitions list = BookmarkSlot(options_);
  rd_kafka_resp_err_t error = rd_kafka_committed(consumer.get(), list.get(), kTimeoutMs);
  const rd_kafka_topic_partition_t& slot = list->elems[0];
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) error = slot.err;
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return absl::DeadlineExceededError(Cat(
        "cannot read the cursor in Kafka: ", rd_kafka_err2str(error), CureFor(error, options_)));
  }
  // The writer's epoch has the form of a cursor too.
  const std::string_view text(static_cast<const char*>(slot.metadata), slot.metadata_size);
  const auto cursor = Cursor::Parse(text.substr(0, text.find(' ')));
  const auto writer = Cursor::Parse(text.substr(text.find(' ') + 1));
  return cursor && writer ? std::optional(Bookmark{*cursor, writer->epoch}) : std::nullopt;
}

absl::Status Transactions::Begin() {
  SW_TRY(Check(rd_kafka_begin_transaction(client_), "begin a transaction", options_));
  phase_ = Phase::kOpen;
  return absl::OkStatus();
}

absl::Status Transactions::Commit(const Bookmark& bookmark) {
  if (phase_ == Phase::kOpen) {
    const std::string text =
        Cat(bookmark.cursor.ToString(), " ", Cursor{bookmark.writer}.ToString());
    const Partitions list = BookmarkSlot(options_);
    rd_kafka_topic_partition_t& slot = list->elems[0];
    // Kafka's tools would take a position for a real offset. The list frees the text.
    slot.offset = 0;
    slot.metadata = strdup(text.c_str());
    slot.metadata_size = text.size();
    const Owned<rd_kafka_consumer_group_metadata_t, rd_kafka_consumer_group_metadata_destroy> group(
        rd_kafka_consumer_group_metadata_new(options_.transactional_id.c_str()));
    SW_TRY(Check(rd_kafka_send_offsets_to_transaction(client_, list.get(), group.get(), kTimeoutMs),
                 "store the cursor in Kafka", options_));
    phase_ = Phase::kCommitting;
  }
  SW_TRY(Check(rd_kafka_commit_transaction(client_, kTimeoutMs), "commit a transaction", options_));
  phase_ = Phase::kIdle;
  return absl::OkStatus();
}

}  // namespace shardwire::kafka
