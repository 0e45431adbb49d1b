#pragma once

#include <string>

namespace shardwire::cli {

// Ours, and then those of the libraries that face the network or hold the data, one a line.
std::string Versions();

}  // namespace shardwire::cli
