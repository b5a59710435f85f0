# The Debian package that `make deb` builds with CPack.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The perfcast contributors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "forecast, explain and measure the CPU stalls of C functions")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
perfcast forecasts where each C function will waste the CPU's pipeline, as
the four Top-Down shares, before the code runs. It also explains stalls,
measures without hardware counters, and tunes compiler flags.

This package also holds libperfcast, with its header.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/debian/arrange.cmake)

# dpkg-shlibdeps adds the libraries to the programs that perfcast runs.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | clang, libc6-dev")
if(TARGET tracer)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", valgrind")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)

set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

include(CPack)
