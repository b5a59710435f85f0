# Puts the HTML report's style and scripts into its page, and that and the flame graph's libraries
# into a header for src/report. A page can import nothing, so its modules are joined into one, each
# after those whose constants it needs.

set(page_folder ${PROJECT_SOURCE_DIR}/src/report/html/page)
set(page_modules dom report route shares table findings functions summary lines data comparison flame
  calls flow listing assembly source function main)
list(TRANSFORM page_modules REPLACE "(.+)" "${page_folder}/\\1.js")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  ${page_folder}/page.html ${page_folder}/page.css ${page_modules})

set(script "")
foreach(module IN LISTS page_modules)
  file(READ ${module} text)
  string(REGEX REPLACE "\nimport [^\n]*" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  string(APPEND script "${text}")
endforeach()
file(READ ${page_folder}/page.html page_template)
file(READ ${page_folder}/page.css style)
string(REPLACE "@STYLE@" "${style}" page_template "${page_template}")
string(REPLACE "@SCRIPT@" "${script}" page_template "${page_template}")

# Each copy goes with its licence.
file(READ ${d3_dir}/package/LICENSE d3_terms)
file(READ ${d3_dir}/package/dist/d3.min.js d3)
file(READ ${flame_graph_dir}/package/LICENSE flame_graph_terms)
file(READ ${flame_graph_dir}/package/dist/d3-flamegraph.umd.min.js flame_graph)
set(flame_libraries "/* D3 ${d3_version}\n${d3_terms}*/\n${d3}\n")
string(APPEND flame_libraries
  "/* d3-flame-graph ${flame_graph_version}\n${flame_graph_terms}*/\n${flame_graph}")

set(header "")
foreach(name page_template flame_libraries)
  string(HEX "${${name}}" bytes)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND header "static const unsigned char ${name}[] = {${bytes} 0};\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/page_template.h CONTENT "@header@" @ONLY)
target_include_directories(module_report PRIVATE ${PROJECT_BINARY_DIR}/generated)
