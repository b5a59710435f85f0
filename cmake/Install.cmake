# What `make install` and the Debian package hold. No installed file names the prefix, so the tree
# can be moved as a whole. That is also why its folders are fixed.

include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME perfcast)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(staged ${PROJECT_BINARY_DIR}/packaging)

set_target_properties(perfcast PROPERTIES EXPORT_NAME program)
set_target_properties(library PROPERTIES EXPORT_NAME perfcast)
install(TARGETS perfcast library EXPORT targets RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(FILES ${models} DESTINATION lib/perfcast)
install(DIRECTORY ${PERFCAST_RESOURCES}/rules DESTINATION lib/perfcast)
if(TARGET tracer)
  install(TARGETS tracer DESTINATION lib/perfcast/tracer)
  install(FILES ${PERFCAST_RESOURCES}/tracer/COPYING DESTINATION lib/perfcast/tracer)
endif()

install(FILES include/perfcast.h DESTINATION include)
configure_file(${packaging}/perfcast.pc.in ${staged}/perfcast.pc @ONLY)
install(FILES ${staged}/perfcast.pc DESTINATION lib/pkgconfig)
write_basic_package_version_file(${staged}/perfcastConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(EXPORT targets NAMESPACE perfcast:: FILE perfcastTargets.cmake
  DESTINATION lib/cmake/perfcast)
install(FILES ${staged}/perfcastConfigVersion.cmake ${packaging}/perfcastConfig.cmake
  ${packaging}/perfcastFlags.cmake ${packaging}/perfcastAdvise.cmake DESTINATION lib/cmake/perfcast)

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(runnable ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:perfcast>)
endif()
add_custom_command(OUTPUT ${staged}/perfcast.1
  COMMAND ${packaging}/manual.sh ${PROJECT_VERSION} ${staged}/perfcast.1 ${runnable}
  DEPENDS perfcast ${packaging}/manual.sh ${packaging}/perfcast.1.in VERBATIM)
install(FILES ${staged}/perfcast.1 DESTINATION share/man/man1)
install(FILES ${packaging}/completion.bash DESTINATION share/bash-completion/completions
  RENAME perfcast)
install(FILES ${packaging}/completion.zsh DESTINATION share/zsh/site-functions RENAME _perfcast)

file(READ ${PROJECT_SOURCE_DIR}/LICENSE licence)
file(READ ${grammar_dir}/package/LICENSE grammar_licence)
file(READ ${d3_dir}/package/LICENSE d3_licence)
file(READ ${flame_graph_dir}/package/LICENSE flame_graph_licence)
if(TARGET tracer)
  file(READ ${packaging}/copyright-tracer.in tracer_notice)
  string(CONFIGURE "${tracer_notice}" tracer_notice @ONLY)
endif()
configure_file(${packaging}/copyright.in ${staged}/copyright @ONLY)
install(FILES README.md CHANGELOG.md ${staged}/copyright DESTINATION share/doc/perfcast)
install(FILES research/forecast.md research/flags.md DESTINATION share/doc/perfcast/research)
install(DIRECTORY docs examples DESTINATION share/doc/perfcast
  PATTERN run-step PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# All that is installed, without the tests.
add_custom_target(product ALL DEPENDS ${staged}/perfcast.1)
add_dependencies(product perfcast library)
