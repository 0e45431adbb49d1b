#pragma once

namespace shardwire::log {

enum class Format { kText, kJson };

// Before any other thread has started.
void SetFormat(Format format);
bool IsJson();

}  // namespace shardwire::log
