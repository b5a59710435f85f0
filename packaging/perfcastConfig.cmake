# find_package(perfcast) gives:
#   perfcast::perfcast      libperfcast and its header
#   perfcast::program       the perfcast command
#   perfcast_apply_flags()  see perfcastFlags.cmake

include("${CMAKE_CURRENT_LIST_DIR}/perfcastTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/perfcastFlags.cmake")
