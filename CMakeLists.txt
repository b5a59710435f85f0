cmake_minimum_required(VERSION 3.22)
project(perfcast VERSION 0.1.0 LANGUAGES C)

option(PERFCAST_TESTS "Build the tests" ON)
option(PERFCAST_WERROR "Treat warnings as errors" OFF)
option(PERFCAST_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Assertions guard against wrong answers, so they stay on in every build type.
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Every executable and its resources sit in the build folder as src/base/files/resource.h expects.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(PERFCAST_RESOURCES ${PROJECT_BINARY_DIR}/lib/perfcast)
file(MAKE_DIRECTORY ${PERFCAST_RESOURCES})

include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)
include(cmake/Corpus.cmake)

perfcast_add_modules()
target_link_libraries(module_base PUBLIC
  Threads::Threads PkgConfig::ICU PkgConfig::NETTLE PkgConfig::UTF8PROC m)
target_link_libraries(module_isa PUBLIC Zydis::Zydis)
target_link_libraries(module_records PUBLIC PkgConfig::JANSSON PkgConfig::ZSTD ${IBERTY_LIBRARY})
target_include_directories(module_records SYSTEM PRIVATE ${IBERTY_INCLUDE_DIR})
target_link_libraries(module_toolchain PUBLIC PkgConfig::JANSSON)
target_link_libraries(module_binary PUBLIC PkgConfig::LIBDW)
target_link_libraries(module_source PUBLIC tree_sitter_c)
target_compile_options(module_nn PRIVATE $<$<NOT:$<BOOL:${PERFCAST_SANITIZE}>>:-O3>
  -fno-math-errno -fno-trapping-math -ffp-contract=off)
if(PERFCAST_SANITIZE)
  # Sanitizers slow these twentyfold. The plain kernels are checked in their place.
  set_source_files_properties(src/nn/isa_avx2.c src/nn/isa_avx512.c src/nn/isa_neon.c
    PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=all")
endif()
target_link_libraries(module_report PUBLIC PkgConfig::ZLIB)
include(cmake/Page.cmake)
include(cmake/Rules.cmake)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(perfcast ${cli_sources})
target_link_libraries(perfcast PRIVATE module_lsp)
include(cmake/Tracer.cmake)
file(GLOB models CONFIGURE_DEPENDS models/*.model)
foreach(model IN LISTS models)
  configure_file(${model} ${PERFCAST_RESOURCES} COPYONLY)
endforeach()

include(cmake/Library.cmake)
include(cmake/Install.cmake)
include(cmake/Debian.cmake)

if(PERFCAST_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench/speed)
endif()
