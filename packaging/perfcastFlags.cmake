# perfcast_apply_flags(TARGET [NATIVE] [UNSAFE_MATH] [ONCE])
#
# Compiles TARGET's C files, and links it, with the flags that `perfcast flags` recommends for them,
# except in Debug builds. Call it in the folder that makes TARGET, once that has all its sources.
#
# The advice is sought during the build, when generated headers exist and compile_commands.json has
# each file's real arguments. It reaches the compiler as a response file. It is sought again when
# one of the sources changes, unless ONCE is given, and when the target's own flags change.

cmake_policy(PUSH)
cmake_policy(VERSION 3.13...3.25)

function(_perfcast_c_sources target result)
  get_target_property(home ${target} SOURCE_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    message(FATAL_ERROR "Call perfcast_apply_flags(${target}) in ${home}, which makes that target.")
  endif()
  get_target_property(sources ${target} SOURCES)
  if(sources MATCHES "\\$<")
    message(FATAL_ERROR
      "perfcast_apply_flags cannot read the generator expressions in the sources of ${target}.")
  endif()
  list(FILTER sources INCLUDE REGEX "\\.c$")
  if(NOT sources)
    message(FATAL_ERROR "perfcast_apply_flags: ${target} has no .c file.")
  endif()
  set(paths)
  foreach(source IN LISTS sources)
    get_source_file_property(path "${source}" LOCATION)
    list(APPEND paths "${path}")
  endforeach()
  set(${result} "${paths}" PARENT_SCOPE)
endfunction()

function(perfcast_apply_flags target)
  if(CMAKE_VERSION VERSION_LESS 3.20)
    message(FATAL_ERROR "perfcast_apply_flags needs CMake 3.20 or later.")
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 wants "NATIVE;UNSAFE_MATH;ONCE" "" "")
  if(wants_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR
      "perfcast_apply_flags takes NATIVE, UNSAFE_MATH and ONCE, not ${wants_UNPARSED_ARGUMENTS}.")
  endif()
  _perfcast_c_sources(${target} sources)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  if(type STREQUAL "DEBUG")
    return()
  endif()

  set(arguments ${sources} --cc "${CMAKE_C_COMPILER}")
  if(wants_NATIVE)
    list(APPEND arguments --native)
  endif()
  if(wants_UNSAFE_MATH)
    list(APPEND arguments --unsafe-math)
  endif()
  # The compile commands do not show these two ways to turn link-time optimization off.
  get_target_property(whole ${target} INTERPROCEDURAL_OPTIMIZATION)
  get_target_property(link_options ${target} LINK_OPTIONS)
  if((NOT whole AND NOT whole MATCHES "NOTFOUND$")
      OR "${link_options} ${CMAKE_EXE_LINKER_FLAGS} ${CMAKE_SHARED_LINKER_FLAGS}" MATCHES "-fno-lto")
    list(APPEND arguments -- -fno-lto)
  endif()
  get_target_property(choices ${target} COMPILE_OPTIONS)
  list(APPEND choices "${CMAKE_C_FLAGS}" "${CMAKE_C_FLAGS_${type}}")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.perfcast")
  set(flags "${folder}/recommended.rsp")
  # These are rewritten only when they change.
  file(CONFIGURE OUTPUT "${folder}/arguments" CONTENT "@arguments@" @ONLY)
  file(CONFIGURE OUTPUT "${folder}/choices" CONTENT "@choices@" @ONLY)
  file(CONFIGURE OUTPUT "${folder}/none.rsp" CONTENT "")
  if(NOT EXISTS "${flags}")
    file(TOUCH "${flags}")
  endif()

  set(triggers "${folder}/arguments" "${folder}/choices")
  if(NOT wants_ONCE)
    list(APPEND triggers ${sources})
  endif()
  add_custom_command(OUTPUT "${folder}/advice" BYPRODUCTS "${flags}"
    COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:perfcast::program>" "-DFOLDER=${folder}"
      "-DBUILD=${CMAKE_BINARY_DIR}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/perfcastAdvise.cmake"
    DEPENDS ${triggers} COMMENT "Asking perfcast for the flags of ${target}" VERBATIM)
  target_sources(${target} PRIVATE "${folder}/advice")
  set_property(SOURCE ${sources} APPEND PROPERTY OBJECT_DEPENDS "${flags}")
  set_property(TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS ON)

  set(option "$<$<NOT:$<CONFIG:Debug>>:@${flags}>")
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:${option}>")
  # With -flto, a static library's code is made by the link that uses it.
  get_target_property(kind ${target} TYPE)
  if(kind MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    target_link_options(${target} INTERFACE "$<BUILD_INTERFACE:${option}>")
  else()
    target_link_options(${target} PRIVATE "${option}")
  endif()
endfunction()

cmake_policy(POP)
