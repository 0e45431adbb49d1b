# Includes point one way: cli -> conform -> pipeline -> stages -> event -> base.
shardwire_folder(base
  PUBLIC absl::status absl::statusor absl::strings absl::str_format absl::flat_hash_map
         absl::flat_hash_set absl::btree absl::function_ref Threads::Threads
  PRIVATE absl::time spdlog::spdlog PkgConfig::utf8proc)
shardwire_embed(sw_base sidecar/http/page/* overlay.toml schemas/*/*.json
  overlay/Shardwire.cfg overlay/Shardwire/*.cs overlay/Shardwire/*/*.cs)
shardwire_folder(event PUBLIC sw_base simdjson::simdjson)

shardwire_folder(config PUBLIC sw_event PRIVATE tomlplusplus::tomlplusplus absl::time)
shardwire_folder(control PUBLIC sw_event)
shardwire_folder(link PUBLIC sw_event PRIVATE PkgConfig::zmq)
shardwire_folder(schema PUBLIC sw_event PRIVATE PkgConfig::re2)
shardwire_folder(rules PUBLIC sw_event)
shardwire_folder(store PUBLIC sw_event PRIVATE SQLite::SQLite3 PkgConfig::lz4 PkgConfig::xxhash)
shardwire_folder(kafka PUBLIC sw_event PRIVATE PkgConfig::rdkafka)
shardwire_folder(http PUBLIC sw_event PRIVATE prometheus-cpp::core)
shardwire_folder(simulate PUBLIC sw_event)

shardwire_folder(pipeline PUBLIC sw_config sw_control sw_link sw_schema sw_rules sw_store sw_kafka sw_http)

shardwire_folder(conform PUBLIC sw_pipeline)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cc)
add_executable(shardwire ${commands})
target_link_libraries(shardwire PRIVATE sw_conform sw_pipeline sw_simulate)
set_source_files_properties(base/version.cc PROPERTIES COMPILE_DEFINITIONS
                            SHARDWIRE_VERSION="${PROJECT_VERSION}")
