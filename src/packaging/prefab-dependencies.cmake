# Finds what prefab links to, for its own build and for its installed package.
# A PREFAB_*_LIBRARY that is already set, to a file or a target, is used as it is.
find_library(PREFAB_MSGPACK_LIBRARY NAMES msgpack-c msgpackc)
find_library(PREFAB_UV_LIBRARY NAMES uv uv_a libuv)
find_library(PREFAB_YAML_LIBRARY NAMES yaml)
find_library(PREFAB_JANSSON_LIBRARY NAMES jansson)
find_library(PREFAB_HTTP_PARSER_LIBRARY NAMES http_parser)
mark_as_advanced(PREFAB_MSGPACK_LIBRARY PREFAB_UV_LIBRARY PREFAB_YAML_LIBRARY PREFAB_JANSSON_LIBRARY
  PREFAB_HTTP_PARSER_LIBRARY)
find_package(Threads QUIET REQUIRED)

set(prefab_runtime_links ${PREFAB_MSGPACK_LIBRARY} Threads::Threads)
if(UNIX)
  list(APPEND prefab_runtime_links m)
endif()
set(prefab_links ${PREFAB_UV_LIBRARY} ${PREFAB_YAML_LIBRARY} ${prefab_runtime_links} ${CMAKE_DL_LIBS})
if(WIN32)
  list(APPEND prefab_links ws2_32 iphlpapi psapi userenv advapi32)
endif()
if(PREFAB_JANSSON_LIBRARY AND PREFAB_HTTP_PARSER_LIBRARY)
  list(APPEND prefab_links ${PREFAB_JANSSON_LIBRARY} ${PREFAB_HTTP_PARSER_LIBRARY})
endif()
