# Adds the inspector to the library, where all that it needs is there.
find_path(PREFAB_JANSSON_INCLUDE_DIR jansson.h)
find_path(PREFAB_HTTP_PARSER_INCLUDE_DIR http_parser.h)
find_file(PREFAB_VUE vue.runtime.min.js PATH_SUFFIXES share/javascript/vue)
find_program(PREFAB_SHELL sh)
foreach(part JANSSON_LIBRARY JANSSON_INCLUDE_DIR HTTP_PARSER_LIBRARY HTTP_PARSER_INCLUDE_DIR VUE SHELL)
  if(NOT PREFAB_${part})
    message(STATUS "prefab: PREFAB_${part} is not found, so there is no pf_inspector")
    return()
  endif()
endforeach()

set(WITHOUT "")
set(folder "${PROJECT_SOURCE_DIR}/src/inspector")
file(GLOB page CONFIGURE_DEPENDS "${folder}/page/*")
add_custom_command(OUTPUT page.c VERBATIM
  COMMAND "${PREFAB_SHELL}" "${folder}/embed" "${PREFAB_VUE}" ${page} > page.c
  DEPENDS "${folder}/embed" "${PREFAB_VUE}" ${page})
list_sources(inspector_sources inspector)
target_sources(prefab PRIVATE ${inspector_sources} "${PROJECT_BINARY_DIR}/page.c")
target_include_directories(prefab SYSTEM PRIVATE ${PREFAB_JANSSON_INCLUDE_DIR}
  ${PREFAB_HTTP_PARSER_INCLUDE_DIR})
