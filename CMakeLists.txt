cmake_minimum_required(VERSION 3.22)
project(shardwire VERSION 0.3.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

option(SHARDWIRE_WERROR "Treat warnings as errors" OFF)
# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${SHARDWIRE_WERROR}>:-Werror>)
# GCC 12 sees an overlap in ordinary std::string code (its bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

# Messages then name a source file in the same way in every checkout.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
                                  CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

set(SHARDWIRE_BUNDLED "" CACHE PATH "The folder that packaging/build-libraries has filled")
if(SHARDWIRE_BUNDLED)
  include(cmake/bundled.cmake)
else()
  include(cmake/libraries.cmake)
endif()
include(cmake/folders.cmake)

add_subdirectory(sidecar)
add_subdirectory(tests/unit EXCLUDE_FROM_ALL)
add_subdirectory(bench EXCLUDE_FROM_ALL)
include(cmake/package.cmake)
if(SHARDWIRE_BUNDLED)
  return()
endif()

add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)

add_library(tsan_support OBJECT EXCLUDE_FROM_ALL tests/tsan/c11_threads.cc)
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  target_sources(shardwire PRIVATE $<TARGET_OBJECTS:tsan_support>)
  set_target_properties(shardwire PROPERTIES ENABLE_EXPORTS ON)
endif()
