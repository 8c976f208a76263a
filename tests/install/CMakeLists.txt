# A game's project, which .ci/consumers builds: it fetches PREFAB_URL, or finds an installed prefab.
cmake_minimum_required(VERSION 3.16)
project(game C)

if(PREFAB_URL)
  include(FetchContent)
  FetchContent_Declare(prefab GIT_REPOSITORY "${PREFAB_URL}" GIT_TAG "${PREFAB_TAG}")
  FetchContent_MakeAvailable(prefab)
else()
  find_package(prefab 1.0 REQUIRED COMPONENTS runtime)
endif()

add_executable(pack_game pack_game.c)
target_link_libraries(pack_game PRIVATE prefab::runtime)

if(NOT RUNTIME_ONLY)
  add_executable(folder_game folder_game.c)
  target_link_libraries(folder_game PRIVATE prefab::prefab)
endif()
