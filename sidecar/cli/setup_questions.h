// What `setup` asks at a terminal. Enter keeps each thing as it is.
#pragma once

#include <map>
#include <string>

#include "config/settings.h"

namespace shardwire::cli {

// Settings by their keys.
using Choices = std::map<std::string, std::string>;

// One line, less the space around it. With none, `otherwise`, which the question shows.
std::string AskFor(const std::string& question, const std::string& otherwise = "");

// The mail settings of the shard's Config/Email.cfg. Empty where it names no server.
Choices MailOfShard(const std::string& folder);

// For a port alone. Any other text stays as it is.
std::string OnEveryAddress(const std::string& port);

Choices AskAboutMail(const config::Settings& settings, const std::string& folder);
Choices AskAboutDiscord(const config::Settings& settings);
Choices AskAboutMarket(const config::Settings& settings);

}  // namespace shardwire::cli
