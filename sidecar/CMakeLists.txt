# From the lowest layer to the highest. docs/internals/contributing.md says what each holds.
shardwire_folder(base
  PUBLIC absl::status absl::statusor absl::strings absl::str_format absl::flat_hash_map
         absl::flat_hash_set absl::btree absl::cord absl::inlined_vector absl::function_ref Threads::Threads
  PRIVATE absl::time spdlog::spdlog PkgConfig::utf8proc)
shardwire_embed(sw_base sidecar/api/page/* overlay.toml schemas/*/*.json
  overlay/Shardwire.cfg overlay/Shardwire/*.cs overlay/Shardwire/*/*.cs)
target_compile_definitions(sw_base PRIVATE SHARDWIRE_VERSION="${PROJECT_VERSION}")
shardwire_folder(os PUBLIC sw_base)
shardwire_folder(json PUBLIC sw_os simdjson::simdjson)
shardwire_folder(event PUBLIC sw_json)
shardwire_folder(config PUBLIC sw_event PRIVATE tomlplusplus::tomlplusplus absl::time)
shardwire_folder(transfer PUBLIC sw_os PkgConfig::curl)

shardwire_folder(link PUBLIC sw_event PRIVATE PkgConfig::zmq)
shardwire_folder(schema PUBLIC sw_event PRIVATE PkgConfig::re2 PkgConfig::pcre2 PkgConfig::utf8proc)
shardwire_folder(derive PUBLIC sw_event)
shardwire_folder(store PUBLIC sw_event PRIVATE SQLite::SQLite3 PkgConfig::lz4 PkgConfig::xxhash)
shardwire_folder(simulate PUBLIC sw_event PRIVATE OpenSSL::Crypto)
shardwire_folder(http PUBLIC sw_event PRIVATE absl::time ZLIB::ZLIB)

shardwire_folder(catalog PUBLIC sw_config sw_derive sw_schema)
shardwire_folder(watch PUBLIC sw_catalog)
shardwire_folder(notify PUBLIC sw_watch sw_store PRIVATE PkgConfig::re2)

shardwire_folder(outputs PUBLIC sw_store)
shardwire_folder(outputs/kafka PUBLIC sw_outputs sw_config PRIVATE PkgConfig::rdkafka)
shardwire_folder(outputs/market PUBLIC sw_outputs sw_watch
  PRIVATE PkgConfig::re2 PkgConfig::utf8proc)
shardwire_folder(outputs/owed PUBLIC sw_outputs sw_notify PRIVATE OpenSSL::Crypto)
shardwire_folder(outputs/discord PUBLIC sw_outputs_owed sw_transfer)
shardwire_folder(outputs/mail PUBLIC sw_outputs_owed sw_transfer PRIVATE absl::time PkgConfig::re2)
shardwire_folder(outputs/webhook PUBLIC sw_outputs_discord PRIVATE OpenSSL::Crypto)
shardwire_folder(upkeep PUBLIC sw_link sw_watch sw_outputs_owed)
shardwire_folder(intake PUBLIC sw_upkeep)
shardwire_folder(control PUBLIC sw_intake)
shardwire_folder(conform PUBLIC sw_intake)
shardwire_folder(api PUBLIC sw_control sw_http sw_outputs_market sw_outputs_kafka PRIVATE prometheus-cpp::core
  OpenSSL::Crypto)
shardwire_folder(pipeline PUBLIC sw_api sw_outputs_webhook sw_outputs_mail)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cc)
add_executable(shardwire ${commands})
target_link_libraries(shardwire PRIVATE sw_conform sw_pipeline sw_simulate
  OpenSSL::Crypto PkgConfig::rdkafka SQLite::SQLite3)
