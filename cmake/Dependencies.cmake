# Libraries from the system, and the C grammar from its makers' npm package.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf zlib)
pkg_check_modules(NETTLE REQUIRED IMPORTED_TARGET nettle)
pkg_check_modules(TREE_SITTER REQUIRED IMPORTED_TARGET tree-sitter)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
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

# 0.23.6 is the newest grammar that Debian 12's tree-sitter runtime loads.
set(grammar_version 0.23.6)
set(grammar_sha256 88175d4425037ec0026233a44f82064a676573b1fd748fc709ae607332151243)
set(PERFCAST_GRAMMAR_TARBALL "" CACHE FILEPATH
  "A local tree-sitter-c-${grammar_version}.tgz, for builds without a network")

set(grammar_dir ${PROJECT_BINARY_DIR}/tree-sitter-c-${grammar_version})
if(NOT EXISTS ${grammar_dir}/package/src/parser.c OR NOT EXISTS ${grammar_dir}/package/LICENSE)
  file(MAKE_DIRECTORY ${grammar_dir})
  set(tarball ${PERFCAST_GRAMMAR_TARBALL})
  if(NOT tarball)
    set(tarball ${grammar_dir}/tree-sitter-c-${grammar_version}.tgz)
    execute_process(COMMAND npm pack --silent --prefer-offline tree-sitter-c@${grammar_version}
      WORKING_DIRECTORY ${grammar_dir} OUTPUT_QUIET RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "`npm pack tree-sitter-c@${grammar_version}` failed (${status}). "
        "Install npm, or name a copy of that package with -DPERFCAST_GRAMMAR_TARBALL=FILE.")
    endif()
  endif()
  file(SHA256 ${tarball} found_sha256)
  if(NOT found_sha256 STREQUAL grammar_sha256)
    message(FATAL_ERROR "${tarball} has SHA-256 ${found_sha256}, expected ${grammar_sha256}.")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${tarball} DESTINATION ${grammar_dir}
    PATTERNS package/src package/LICENSE)
endif()

# The generator turns optimization off for its lexer, which would then be a twentieth of a forecast.
file(READ ${grammar_dir}/package/src/parser.c parser)
string(REGEX REPLACE "#pragma (GCC|clang) optimize[^\n]*" "" parser "${parser}")
file(WRITE ${grammar_dir}/parser.new "${parser}")
file(COPY_FILE ${grammar_dir}/parser.new ${grammar_dir}/parser.c ONLY_IF_DIFFERENT)

add_library(tree_sitter_c STATIC ${grammar_dir}/parser.c)
set_target_properties(tree_sitter_c PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(tree_sitter_c PRIVATE ${grammar_dir}/package/src)
target_link_libraries(tree_sitter_c PUBLIC PkgConfig::TREE_SITTER)
