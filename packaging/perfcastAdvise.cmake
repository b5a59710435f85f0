# The build step behind perfcast_apply_flags. It is given PROGRAM, the BUILD folder, and the
# target's own FOLDER.
cmake_minimum_required(VERSION 3.20)

# The last advice is part of the compile commands by now, and must not sway the next.
file(READ "${BUILD}/compile_commands.json" commands)
string(REPLACE ".perfcast/recommended.rsp" ".perfcast/none.rsp" commands "${commands}")
file(WRITE "${FOLDER}/compile_commands.json" "${commands}")

file(READ "${FOLDER}/arguments" arguments)
string(REGEX REPLACE "\n$" "" arguments "${arguments}")
execute_process(COMMAND "${PROGRAM}" flags -p "${FOLDER}" ${arguments}
  OUTPUT_VARIABLE flags COMMAND_ERROR_IS_FATAL ANY)
string(STRIP "${flags}" flags)
message(STATUS "Recommended flags: ${flags}")

# The same flags leave their file untouched, so that nothing is compiled again.
file(WRITE "${FOLDER}/advice" "${flags}\n")
configure_file("${FOLDER}/advice" "${FOLDER}/recommended.rsp" COPYONLY)
