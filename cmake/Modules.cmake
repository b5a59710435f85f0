# The compiler settings that all of our code shares, and the rule that makes a folder a library.

add_library(perfcast_settings INTERFACE)
target_include_directories(perfcast_settings INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(perfcast_settings INTERFACE
  _GNU_SOURCE PERFCAST_VERSION="${PROJECT_VERSION}")
target_compile_options(perfcast_settings INTERFACE
  -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat-security
  -Wno-missing-field-initializers
  $<$<BOOL:${PERFCAST_WERROR}>:-Werror>)
if(PERFCAST_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  if(CMAKE_C_COMPILER_ID STREQUAL Clang AND NOT CMAKE_C_FLAGS MATCHES fuzzer)
    # Clang's check also stops at NULL + 0, the end of an empty list, which it and GCC both define.
    # The readers, which the fuzzer reaches, are held to it all the same.
    list(APPEND sanitizers -fno-sanitize=pointer-overflow)
  endif()
  target_compile_options(perfcast_settings INTERFACE -g -O1 ${sanitizers})
  target_link_options(perfcast_settings INTERFACE ${sanitizers})
endif()

# perfcast_module(NAME LIBRARY...) builds src/NAME/*.c as a library that uses each LIBRARY.
function(perfcast_module name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.c)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC perfcast_settings ${ARGN})
  # The program and libperfcast share these objects. Hidden symbols keep their calls direct.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  set_property(GLOBAL APPEND PROPERTY PERFCAST_MODULES ${name})
endfunction()
