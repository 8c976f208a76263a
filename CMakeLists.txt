# Builds the libraries for CMake projects: prefab::prefab, and prefab::runtime, which needs only
# msgpack-c. The command and the tests are built by the Makefile.
cmake_minimum_required(VERSION 3.16...3.25)

if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_CURRENT_BINARY_DIR)
  message(FATAL_ERROR "Building here would replace the Makefile. Name a folder: cmake -B build/cmake")
endif()

file(STRINGS include/prefab/base.h VERSION REGEX "^#define PF_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" VERSION "${VERSION}")
project(prefab VERSION ${VERSION} LANGUAGES C)

set(packaging "${PROJECT_SOURCE_DIR}/src/packaging")
include("${packaging}/prefab-dependencies.cmake")
find_path(PREFAB_MSGPACK_INCLUDE_DIR msgpack.h)
find_path(PREFAB_UV_INCLUDE_DIR uv.h)
find_path(PREFAB_YAML_INCLUDE_DIR yaml.h)
if(NOT PREFAB_MSGPACK_LIBRARY OR NOT PREFAB_MSGPACK_INCLUDE_DIR)
  message(FATAL_ERROR "prefab needs msgpack-c. Install it with its headers, or set "
    "PREFAB_MSGPACK_LIBRARY and PREFAB_MSGPACK_INCLUDE_DIR.")
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/layers src/flags)
function(list_sources result products)
  file(STRINGS src/layers folders REGEX " (${products})$")
  list(TRANSFORM folders REPLACE " .*" "/*.c")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${folders})
  set(${result} ${files} PARENT_SCOPE)
endfunction()
list_sources(runtime_sources runtime)
list_sources(sources "runtime|library")
file(STRINGS src/flags flags REGEX "^-")

add_library(prefab-runtime STATIC ${runtime_sources})
add_library(prefab::runtime ALIAS prefab-runtime)
target_link_libraries(prefab-runtime PRIVATE ${prefab_runtime_links})
set(libraries prefab-runtime)

if(PREFAB_UV_LIBRARY AND PREFAB_UV_INCLUDE_DIR AND PREFAB_YAML_LIBRARY AND PREFAB_YAML_INCLUDE_DIR)
  add_library(prefab ${sources})
  add_library(prefab::prefab ALIAS prefab)
  target_link_libraries(prefab PRIVATE ${prefab_links})
  target_include_directories(prefab SYSTEM PRIVATE ${PREFAB_UV_INCLUDE_DIR} ${PREFAB_YAML_INCLUDE_DIR})
  set_target_properties(prefab PROPERTIES VERSION ${VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_link_options(prefab PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>")
  list(APPEND libraries prefab)
  include("${packaging}/inspector.cmake")
else()
  message(STATUS "prefab: libuv or libyaml is missing, so there is only prefab::runtime")
endif()

foreach(library IN LISTS libraries)
  target_include_directories(${library} PUBLIC include PRIVATE src)
  target_include_directories(${library} SYSTEM PRIVATE ${PREFAB_MSGPACK_INCLUDE_DIR})
  # The flags are spelled for gcc and clang.
  if(NOT MSVC)
    target_compile_options(${library} PRIVATE ${flags})
  endif()
  set_target_properties(${library} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
endforeach()

# Inside another project, only the library that it links is built, and nothing is installed.
if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set_target_properties(${libraries} PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

include(GNUInstallDirs)
set(LIBDIR "${CMAKE_INSTALL_FULL_LIBDIR}")
set(INCLUDEDIR "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
foreach(name prefab-config.cmake prefab-config-version.cmake)
  configure_file("${packaging}/${name}.in" ${name} @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}" DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/prefab)
endforeach()
install(FILES "${packaging}/prefab-dependencies.cmake" DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/prefab)
install(DIRECTORY include/prefab TYPE INCLUDE)
install(TARGETS ${libraries})
