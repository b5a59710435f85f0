# The Valgrind tool behind `perfcast measure`. It is a static executable of its own that holds
# Valgrind's core, so it has no C library and takes none of our sanitizers.
#
# Valgrind promises its tools no stable interface, so the tracer is first built on trial. If that
# fails, all else is still built, and the program keeps the reason for `doctor` and `measure`.

option(PERFCAST_REQUIRE_TRACER "Stop if the tracer cannot be built" OFF)
set(PERFCAST_VALGRIND "" CACHE PATH "The prefix of a Valgrind to use in place of the system's")

file(GLOB_RECURSE tracer_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/tracer/*.c)
set(tracer_definitions
  -DVGA_amd64=1 -DVGO_linux=1 -DVGP_amd64_linux=1 -DVGPV_amd64_linux_vanilla=1)
set(tracer_options
  -std=gnu17 -O2 -ffreestanding -fno-pie -fno-stack-protector -fno-strict-aliasing -fno-sanitize=all)
# The routines of Valgrind's that the tracer replaces.
set(tracer_wraps vgPlain_di_notify_mmap h_generic_calc_MAddF32 h_generic_calc_MAddF64
  vgPlain_should_we_trace_this_child vgPlain_kill_self vgModuleLocal_get_linux_syscall_entry
  vgPlain_am_get_advisory vgPlain_am_extend_into_adjacent_reservation_client
  sanityCheckIRSB amd64g_dirtyhelper_RDTSC amd64g_dirtyhelper_RDTSCP amd64g_dirtyhelper_CPUID_avx2)

# The system's Valgrind may have changed since the last look.
unset(__pkg_config_checked_VALGRIND CACHE)
set(valgrind_module valgrind)
if(PERFCAST_VALGRIND)
  set(valgrind_module ${PERFCAST_VALGRIND}/lib/pkgconfig/valgrind.pc)
endif()
pkg_check_modules(VALGRIND QUIET ${valgrind_module})
if(VALGRIND_FOUND)
  pkg_get_variable(tracer_address ${valgrind_module} valt_load_address)
  list(TRANSFORM tracer_wraps PREPEND -Wl,--wrap=)
  set(tracer_link_options -static -nodefaultlibs -nostartfiles -fno-sanitize=all -Wl,-u,_start
    -Wl,--build-id=none -Wl,-Ttext-segment=${tracer_address} ${tracer_wraps})
  find_library(gcc_support gcc-sup-amd64-linux PATHS ${VALGRIND_LIBRARY_DIRS}
    NO_DEFAULT_PATH NO_CACHE)
  set(tracer_libraries ${VALGRIND_LDFLAGS})
  if(gcc_support)
    list(APPEND tracer_libraries ${gcc_support})
  endif()
  find_file(tool_header pub_tool_tooliface.h PATHS ${VALGRIND_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE)
endif()

# Sets `trial_error` to the first error of a trial build. A success is remembered.
function(try_tracer)
  set(key "${VALGRIND_VERSION} ${VALGRIND_PREFIX} ${CMAKE_C_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}")
  if(key STREQUAL PERFCAST_TRACER_TRIED)
    return()
  endif()
  try_compile(PERFCAST_TRACER_BUILDS ${PROJECT_BINARY_DIR}/tracer-trial SOURCES ${tracer_sources}
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR}/src;${VALGRIND_INCLUDE_DIRS}"
    COMPILE_DEFINITIONS ${tracer_definitions} ${tracer_options} -w -DPERFCAST_VERSION=0
    LINK_OPTIONS ${tracer_link_options} LINK_LIBRARIES ${tracer_libraries} OUTPUT_VARIABLE log)
  if(PERFCAST_TRACER_BUILDS)
    set(PERFCAST_TRACER_TRIED "${key}" CACHE INTERNAL "What the tracer last built with")
    return()
  endif()
  file(WRITE ${PROJECT_BINARY_DIR}/tracer.log "${log}")
  string(REGEX MATCH "(error: |undefined reference|cannot find )[^\n]*" first "${log}")
  string(SUBSTRING "${first}" 0 300 first)
  set(trial_error "it does not build with Valgrind ${VALGRIND_VERSION} (${first})" PARENT_SCOPE)
endfunction()

set(obstacle "")
set(remedy "install the packages that scripts/setup names")
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(obstacle "it needs x86-64")
  set(remedy "use an x86-64 machine")
elseif(NOT VALGRIND_FOUND)
  set(obstacle "pkg-config found no Valgrind")
elseif(NOT tool_header)
  set(obstacle "Valgrind ${VALGRIND_VERSION} was installed without its headers for tools")
else()
  try_tracer()
  if(trial_error)
    set(obstacle "${trial_error}")
    set(remedy
      "see tracer.log in the build folder, or name another Valgrind with -DPERFCAST_VALGRIND=PREFIX")
  endif()
endif()

string(REGEX REPLACE "[\\\"]" "\\\\\\0" quoted_obstacle "${obstacle}")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/tracer_build.h @ONLY CONTENT [[
/* Why the build has no tracer, or "" if it has one; and what to do about it. */
#define TRACER_OBSTACLE "@quoted_obstacle@"
#define TRACER_REMEDY "@remedy@"
]])
target_include_directories(module_simulate PRIVATE ${PROJECT_BINARY_DIR}/generated)
if(obstacle)
  if(PERFCAST_REQUIRE_TRACER)
    message(FATAL_ERROR "The tracer cannot be built: ${obstacle}.")
  endif()
  message(WARNING "`perfcast measure` will not simulate, since its tracer cannot be built: "
    "${obstacle}. To mend that, ${remedy}.")
  return()
endif()

add_executable(tracer ${tracer_sources})
set_target_properties(tracer PROPERTIES
  OUTPUT_NAME tracer-amd64-linux
  RUNTIME_OUTPUT_DIRECTORY ${PERFCAST_RESOURCES}/tracer
  C_EXTENSIONS ON)
target_include_directories(tracer PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(tracer SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIRS})
target_compile_definitions(tracer PRIVATE PERFCAST_VERSION="${PROJECT_VERSION}" ${tracer_definitions})
target_compile_options(tracer PRIVATE ${tracer_options}
  -Wall -Wextra -Wshadow -Wmissing-prototypes $<$<BOOL:${PERFCAST_WERROR}>:-Werror>)
target_link_options(tracer PRIVATE ${tracer_link_options})
target_link_libraries(tracer PRIVATE ${tracer_libraries})
add_dependencies(perfcast tracer)

# Our part is GPL-2.0-or-later. The linked tracer takes the licence of Valgrind's core.
if(VALGRIND_VERSION VERSION_LESS 3.26)
  set(tracer_gpl_version 2)
  set(tracer_licence ${PROJECT_SOURCE_DIR}/src/tracer/COPYING)
else()
  set(tracer_gpl_version 3)
  set(tracer_licence ${PROJECT_SOURCE_DIR}/packaging/GPL-3.0)
endif()
configure_file(${tracer_licence} ${PERFCAST_RESOURCES}/tracer/COPYING COPYONLY)
