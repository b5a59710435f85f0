# Each tests/FOLDER/test_NAME.c is one cmocka program, named FOLDER_NAME. The other C files of a
# folder, and those in support/, are helpers that its programs share.

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC PROJECT_ROOT="${PROJECT_SOURCE_DIR}"
  CMOCKA_DISABLE_DEPRECATION_WARNINGS) # what cmocka 2 offers in their place is not in cmocka 1
target_link_libraries(test_support PUBLIC module_lsp PkgConfig::CMOCKA)

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(program IN LISTS programs)
  string(REGEX REPLACE "^(.*)/test_(.*)\\.c$" "\\1_\\2" name ${program})
  cmake_path(GET program PARENT_PATH folder)
  file(GLOB helpers CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
  add_executable(test_${name} ${program} ${helpers})
  target_link_libraries(test_${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endforeach()

target_link_libraries(test_library_library PRIVATE library)
# A program that loads a sanitized library needs the same runtime.
list(JOIN sanitizers " " example_flags)
target_compile_definitions(test_install_tree PRIVATE
  EXAMPLE_CC="${CMAKE_C_COMPILER} ${example_flags}" VALGRIND_HEADERS="${VALGRIND_INCLUDE_DIRS}")

add_subdirectory(fuzz)

add_test(NAME nn_ggnn_plain COMMAND test_nn_ggnn *packed*)
add_test(NAME nn_layers_plain COMMAND test_nn_layers)
set_tests_properties(nn_ggnn_plain nn_layers_plain PROPERTIES ENVIRONMENT PERFCAST_KERNELS=plain)
