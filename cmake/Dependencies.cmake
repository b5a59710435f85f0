# Libraries from the system, and the C grammar and the flame graph from their makers' npm packages.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf zlib)
pkg_check_modules(NETTLE REQUIRED IMPORTED_TARGET nettle)
pkg_check_modules(TREE_SITTER REQUIRED IMPORTED_TARGET tree-sitter)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

# Debian describes Zydis only to CMake, and Fedora only to pkg-config.
find_path(ZYDIS_INCLUDE_DIR Zydis/Zydis.h REQUIRED)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)
add_library(Zydis::Zydis UNKNOWN IMPORTED)
set_target_properties(Zydis::Zydis PROPERTIES
  IMPORTED_LOCATION ${ZYDIS_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${ZYDIS_INCLUDE_DIR})

# Debian puts libiberty's headers in a folder, and Arch does not.
find_path(IBERTY_INCLUDE_DIR demangle.h PATH_SUFFIXES libiberty REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)

set(grammar_version 0.23.6) # the newest that Debian 12's tree-sitter runtime loads
set(d3_version 7.9.0)
set(flame_graph_version 5.0.0)
set(PERFCAST_GRAMMAR_TARBALL "" CACHE FILEPATH
  "A local tree-sitter-c-${grammar_version}.tgz, with the other npm tarballs beside it, for builds without a network")

# Unpacks the files that follow the checksum, and sets `folder` to where they are.
function(perfcast_npm_package folder name version sha256)
  set(into ${PROJECT_BINARY_DIR}/${name}-${version})
  set(${folder} ${into} PARENT_SCOPE)
  if(EXISTS ${into}/unpacked)
    return()
  endif()
  file(MAKE_DIRECTORY ${into})
  set(tarball ${into}/${name}-${version}.tgz)
  cmake_path(REPLACE_FILENAME PERFCAST_GRAMMAR_TARBALL ${name}-${version}.tgz OUTPUT_VARIABLE local)
  if(name STREQUAL tree-sitter-c)
    set(local ${PERFCAST_GRAMMAR_TARBALL})
  endif()
  if(PERFCAST_GRAMMAR_TARBALL AND EXISTS ${local})
    set(tarball ${local})
  else()
    execute_process(COMMAND npm pack --silent --prefer-offline ${name}@${version}
      WORKING_DIRECTORY ${into} OUTPUT_QUIET RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "`npm pack ${name}@${version}` failed (${status}). Install npm, or put "
        "${name}-${version}.tgz in the folder of -DPERFCAST_GRAMMAR_TARBALL=FILE.")
    endif()
  endif()
  file(SHA256 ${tarball} found)
  if(NOT found STREQUAL sha256)
    message(FATAL_ERROR "${tarball} has SHA-256 ${found}, expected ${sha256}.")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${tarball} DESTINATION ${into} PATTERNS package/LICENSE ${ARGN})
  file(TOUCH ${into}/unpacked)
endfunction()

perfcast_npm_package(grammar_dir tree-sitter-c ${grammar_version}
  88175d4425037ec0026233a44f82064a676573b1fd748fc709ae607332151243 package/src)
perfcast_npm_package(d3_dir d3 ${d3_version}
  7e36605710a2ba54846797c8c6d888911341b215ae53257dc32a49a0b824355e package/dist/d3.min.js)
perfcast_npm_package(flame_graph_dir d3-flame-graph ${flame_graph_version}
  f12f7540b6e6e787277908d70b7169da7ced5be8737bcff2bd27f3fe4b9961c9
  package/dist/d3-flamegraph.umd.min.js)

# The generator turns optimization off for its lexer, which would then be a twentieth of a forecast.
file(READ ${grammar_dir}/package/src/parser.c parser)
string(REGEX REPLACE "#pragma (GCC|clang) optimize[^\n]*" "" parser "${parser}")
file(WRITE ${grammar_dir}/parser.new "${parser}")
file(COPY_FILE ${grammar_dir}/parser.new ${grammar_dir}/parser.c ONLY_IF_DIFFERENT)

add_library(tree_sitter_c STATIC ${grammar_dir}/parser.c)
set_target_properties(tree_sitter_c PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(tree_sitter_c PRIVATE ${grammar_dir}/package/src)
target_link_libraries(tree_sitter_c PUBLIC PkgConfig::TREE_SITTER)
