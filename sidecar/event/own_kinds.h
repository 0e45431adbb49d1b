// The kinds that only the sidecar makes. A frame of one is rejected.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace shardwire {

struct OwnKind {
  std::string_view name;
  std::string_view topic;  // Empty for a reply on the link.
};

inline constexpr OwnKind kFrameRejected{"frame.rejected", "rejected"};
inline constexpr OwnKind kServerGap{"server.gap", "server"};
inline constexpr OwnKind kLoginUnconfirmed{"account.login.unconfirmed", "logins"};
inline constexpr OwnKind kAlertRaised{"alert.raised", "alerts"};
inline constexpr OwnKind kAlertUpdated{"alert.updated", "alerts"};
inline constexpr OwnKind kAlertCleared{"alert.cleared", "alerts"};

inline constexpr OwnKind kAccountNotice{"account.notice", "notices"};
inline constexpr OwnKind kAccountErased{"account.erased", "notices"};

// A player's question. It is no frame, and may hold an address.
inline constexpr std::string_view kLinkAsk = "link.ask";

inline constexpr std::array kOwnKinds = {
    kFrameRejected, kServerGap, kLoginUnconfirmed, kAlertRaised, kAlertUpdated, kAlertCleared,
    kAccountNotice, kAccountErased,
    // Only on the link.
    OwnKind{"link.welcome"}, OwnKind{"link.ack"}, OwnKind{"link.refused"}, OwnKind{"options.set"},
    OwnKind{"options.save"}, OwnKind{kLinkAsk}, OwnKind{"link.answer"}};

// Their schemas are built in, and stay at this version whatever protocol a shard speaks.
inline constexpr int kOwnProtocol = 5;
inline std::string SchemaPathOf(const OwnKind& kind) {
  return "schemas/v" + std::to_string(kOwnProtocol) + "/" + std::string(kind.name) + ".json";
}

inline constexpr std::string_view kUnknownKindTopic = "other";
inline constexpr std::string_view kNoticesTopic = kAccountNotice.topic;

// A shard sends it, and so does the sidecar where it finds that a name has another owner.
inline constexpr std::string_view kAccountRemoved = "account.removed";

inline bool EndsAccount(std::string_view type) {
  return type == kAccountRemoved || type == kAccountErased.name;
}

inline bool IsOwnKind(std::string_view name) {
  return std::any_of(kOwnKinds.begin(), kOwnKinds.end(),
                     [name](const OwnKind& kind) { return kind.name == name; });
}

}  // namespace shardwire
