# The Valgrind tool behind `perfcast measure`. It is a static executable of its own that holds
# Valgrind's core, so it has no C library and takes none of our sanitizers.

pkg_check_modules(VALGRIND QUIET valgrind)
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$" OR NOT VALGRIND_FOUND)
  message(WARNING "`perfcast measure` will not work: its tracer needs x86-64 and Valgrind.")
  return()
endif()

pkg_get_variable(tracer_address valgrind valt_load_address)
find_library(VALGRIND_GCC_SUPPORT gcc-sup-amd64-linux HINTS ${VALGRIND_LIBRARY_DIRS})

file(GLOB tracer_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/measure/tracer/*.c)
add_executable(tracer ${tracer_sources})
set_target_properties(tracer PROPERTIES
  OUTPUT_NAME tracer-amd64-linux
  RUNTIME_OUTPUT_DIRECTORY ${PERFCAST_RESOURCES}/tracer
  C_EXTENSIONS ON)
target_include_directories(tracer PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(tracer SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIRS})
target_compile_definitions(tracer PRIVATE PERFCAST_VERSION="${PROJECT_VERSION}"
  VGA_amd64=1 VGO_linux=1 VGP_amd64_linux=1 VGPV_amd64_linux_vanilla=1)
target_compile_options(tracer PRIVATE
  -O2 -ffreestanding -fno-pie -fno-stack-protector -fno-strict-aliasing -fno-sanitize=all
  -Wall -Wextra -Wshadow -Wmissing-prototypes $<$<BOOL:${PERFCAST_WERROR}>:-Werror>)
target_link_options(tracer PRIVATE
  -static -nodefaultlibs -nostartfiles -fno-sanitize=all "SHELL:-u _start"
  LINKER:--build-id=none LINKER:-Ttext-segment=${tracer_address}
  LINKER:--wrap=vgPlain_di_notify_mmap
  LINKER:--wrap=h_generic_calc_MAddF32 LINKER:--wrap=h_generic_calc_MAddF64)
target_link_libraries(tracer PRIVATE ${VALGRIND_LDFLAGS}
  $<$<BOOL:${VALGRIND_GCC_SUPPORT}>:${VALGRIND_GCC_SUPPORT}>)
file(COPY ${PROJECT_SOURCE_DIR}/src/measure/tracer/COPYING DESTINATION ${PERFCAST_RESOURCES}/tracer)

add_dependencies(perfcast tracer)
