#include "cli/versions.h"

#include <curl/curl.h>
#include <librdkafka/rdkafka.h>
#include <openssl/crypto.h>
#include <sqlite3.h>

#include "base/text.h"
#include "base/version.h"

namespace shardwire::cli {

std::string Versions() {
  return Cat("shardwire ", Version(), "\nOpenSSL ", OpenSSL_version(OPENSSL_VERSION_STRING),
             "\nlibcurl ", curl_version_info(CURLVERSION_NOW)->version, "\nSQLite ",
             sqlite3_libversion(), "\nlibrdkafka ", rd_kafka_version_str());
}

}  // namespace shardwire::cli
