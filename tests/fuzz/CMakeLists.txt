# libFuzzer programs, for the fuzz preset. scripts/fuzz runs them.
add_custom_target(fuzzers)
function(shardwire_fuzzer name library)
  add_executable(${name}_fuzzer ${name}_fuzzer.cc ${ARGN})
  target_link_libraries(${name}_fuzzer PRIVATE ${library})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name}_fuzzer)
endfunction()

# The framer's one file, since the rest of link/ is slow to compile.
shardwire_fuzzer(framer sw_base ${PROJECT_SOURCE_DIR}/sidecar/link/framer.cc)
shardwire_fuzzer(instant sw_base)
shardwire_fuzzer(intake sw_intake)
shardwire_fuzzer(schema sw_schema)
target_link_libraries(instant_fuzzer PRIVATE absl::time)
