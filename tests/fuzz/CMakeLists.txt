# The entry for libFuzzer is compiled in every build, and linked in the one that scripts/fuzz makes.

add_library(fuzz_entry OBJECT driver/entry.c)
target_link_libraries(fuzz_entry PUBLIC test_support)
if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  file(GLOB targets CONFIGURE_DEPENDS *.c)
  list(FILTER targets EXCLUDE REGEX "/test_[^/]*$")
  add_executable(fuzzer ${targets})
  target_link_libraries(fuzzer PRIVATE fuzz_entry)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
