# `perfcast collect` builds the corpus's own programs, and users build the examples. This target is
# never built by default: it puts them in compile_commands.json for clang-tidy.

file(GLOB corpus_sources CONFIGURE_DEPENDS
  corpus/inputs/*.c corpus/kernels/*.c examples/*.c examples/library/*.c)
add_library(corpus OBJECT EXCLUDE_FROM_ALL ${corpus_sources})
target_link_libraries(corpus PRIVATE perfcast_settings)
