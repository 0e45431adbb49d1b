# For a release: every library is linked in, so the program needs nothing installed.
find_package(Threads REQUIRED)
add_library(bundled INTERFACE)
file(GLOB archives ${SHARDWIRE_BUNDLED}/lib/*.a)
target_link_libraries(bundled INTERFACE -Wl,--start-group ${archives} -Wl,--end-group)
target_include_directories(bundled SYSTEM INTERFACE ${SHARDWIRE_BUNDLED}/include)
target_compile_definitions(bundled INTERFACE
  SHARDWIRE_STATIC CURL_STATICLIB FMT_HEADER_ONLY LIBRDKAFKA_STATICLIB PCRE2_STATIC
  PROMETHEUS_CPP_CORE_STATIC_DEFINE SIMDJSON_THREADS_ENABLED UTF8PROC_STATIC ZMQ_STATIC)

foreach(name
    absl::btree absl::cord absl::flat_hash_map absl::flat_hash_set absl::function_ref
    absl::inlined_vector absl::status absl::statusor absl::str_format absl::strings absl::time
    OpenSSL::Crypto PkgConfig::curl PkgConfig::lz4 PkgConfig::pcre2 PkgConfig::rdkafka
    PkgConfig::re2 PkgConfig::utf8proc PkgConfig::xxhash PkgConfig::zmq prometheus-cpp::core
    simdjson::simdjson spdlog::spdlog SQLite::SQLite3 tomlplusplus::tomlplusplus ZLIB::ZLIB)
  add_library(${name} ALIAS bundled)
endforeach()

if(WIN32)
  target_compile_definitions(bundled INTERFACE _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOGDI)
  target_link_libraries(bundled INTERFACE bcrypt crypt32 dbghelp iphlpapi mswsock secur32 ws2_32)
  add_compile_options(-Wa,-mbig-obj)
  # The stack is as large as on Linux, which the limits on depth allow for.
  add_link_options(-static -Wl,--stack,8388608)
  # See os/windows/narrow_paths.cc.
  add_link_options(-Wl,--wrap=mbrtowc,--undefined=__wrap_mbrtowc)
  enable_language(RC)
  add_library(manifest OBJECT sidecar/os/windows/program.rc)
  target_include_directories(manifest PRIVATE sidecar/os/windows)
  target_sources(bundled INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<TARGET_OBJECTS:manifest>>)
else()
  add_link_options(-static-pie)
endif()
