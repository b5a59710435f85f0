# libperfcast: include/perfcast.h over the same objects as the program.

set(exports ${PROJECT_SOURCE_DIR}/src/library/exports.map)
file(GLOB library_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/library/*.c)
add_library(library SHARED ${library_sources})
set_target_properties(library PROPERTIES
  OUTPUT_NAME perfcast
  VERSION ${PROJECT_VERSION}
  SOVERSION 0 # rises when a program built against an older header would break
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS ${exports})
target_include_directories(library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(library PRIVATE module_project module_report)
# It is never unloaded, since running a compiler leaves signal handlers that point into it.
target_link_options(library PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete
  LINKER:--as-needed $<$<NOT:$<BOOL:${PERFCAST_SANITIZE}>>:LINKER:-z,defs>)
target_link_libraries(corpus PRIVATE library)
