# Finds what prefab links to, for its own build and for its installed package.
# A PREFAB_*_LIBRARY that is already set, to a file or a target, is used as it is.
find_library(PREFAB_MSGPACK_LIBRARY NAMES msgpack-c msgpackc)
find_library(PREFAB_UV_LIBRARY NAMES uv uv_a libuv)
find_library(PREFAB_YAML_LIBRARY NAMES yaml)
mark_as_advanced(PREFAB_MSGPACK_LIBRARY PREFAB_UV_LIBRARY PREFAB_YAML_LIBRARY)
find_package(Threads QUIET REQUIRED)

set(prefab_runtime_links ${PREFAB_MSGPACK_LIBRARY} Threads::Threads)
if(UNIX)
  list(APPEND prefab_runtime_links m)
endif()
set(prefab_links ${PREFAB_UV_LIBRARY} ${PREFAB_YAML_LIBRARY} ${prefab_runtime_links} ${CMAKE_DL_LIBS})
