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

# Builds each folder in src/layers.txt as the library module_FOLDER, which uses the rows before its
# own. The last row is the program and libperfcast.
function(perfcast_add_modules)
  set(layers ${PROJECT_SOURCE_DIR}/src/layers.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${layers})
  file(STRINGS ${layers} rows REGEX "^[a-z]")
  list(POP_BACK rows)
  set(below perfcast_settings)
  foreach(row IN LISTS rows)
    string(REPLACE " " ";" folders ${row})
    set(modules "")
    foreach(folder IN LISTS folders)
      set(module module_${folder})
      file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.c)
      add_library(${module} STATIC ${sources})
      target_link_libraries(${module} PUBLIC ${below})
      # The program and libperfcast share these objects. Hidden symbols keep their calls direct.
      set_target_properties(${module} PROPERTIES
        POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
      list(APPEND modules ${module})
    endforeach()
    set(below ${modules})
  endforeach()
endfunction()
