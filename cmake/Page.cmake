# Puts the HTML report's style and script into its page, and that into a header for src/report.

set(page_folder ${PROJECT_SOURCE_DIR}/src/report/html)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  ${page_folder}/page.html ${page_folder}/page.css ${page_folder}/page.js)
file(READ ${page_folder}/page.html page)
file(READ ${page_folder}/page.css style)
file(READ ${page_folder}/page.js script)
string(REPLACE "@STYLE@" "${style}" page "${page}")
string(REPLACE "@SCRIPT@" "${script}" page "${page}")
string(HEX "${page}" page)
string(REGEX REPLACE "(..)" "0x\\1," page "${page}")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/page_template.h
  CONTENT "static const unsigned char page_template[] = {@page@ 0};\n" @ONLY)
target_include_directories(module_report PRIVATE ${PROJECT_BINARY_DIR}/generated)
