# Cuts docs/rules.md into a page for each rule, which the editor's diagnostics link to.

set(rules_file ${PROJECT_SOURCE_DIR}/docs/rules.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rules_file})
file(READ ${rules_file} rules)
# A link would lead nowhere from the installed page.
string(REGEX REPLACE "\\[([^]\n]*)\\]\\([^)\n]*\\.(c|md)(#[a-z-]*)?\\)" "\\1" rules "${rules}")
string(REGEX MATCHALL "\n### [a-z-]+\n" headings "${rules}")
foreach(heading IN LISTS headings)
  string(REGEX REPLACE "[\n# ]" "" rule "${heading}")
  string(FIND "${rules}" "${heading}" start)
  math(EXPR start "${start} + 3")
  string(SUBSTRING "${rules}" ${start} -1 page)
  string(FIND "${page}" "\n##" end)
  string(SUBSTRING "${page}" 0 ${end} page)
  file(CONFIGURE OUTPUT ${PERFCAST_RESOURCES}/rules/${rule}.md CONTENT "@page@" @ONLY)
endforeach()
