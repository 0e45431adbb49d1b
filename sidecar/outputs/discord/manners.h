// What Discord demands of a webhook and of a bot alike.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "transfer/web_client.h"

namespace shardwire::discord {

std::string UserAgent();
// The `code` of an error's body, or 0.
std::int64_t ErrorIn(std::string_view body);
// How long its rate limits want us to wait.
Millis PauseAfter(const transfer::WebReply& reply);

// Somebody else's text, with no markdown, link or mention left in it. It must not start a line.
std::string Plain(std::string_view text);
// Each reader sees it in their own time zone.
std::string LocalTime(Instant at);
// `opening`, as many of the items as fit, a count of the rest and of `more`, and `closing`.
std::string Listed(std::string opening, const std::vector<std::string>& items, std::int64_t more,
                   const std::string& closing = "");
// The body of a message that pings nobody. Discord drops a second one with the same `nonce`.
std::string MessageBody(const std::string& content, std::string_view nonce = {});

}  // namespace shardwire::discord
