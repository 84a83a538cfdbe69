cmake_minimum_required(VERSION 3.20)
project(bot LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(nlohmann_json 3.9 QUIET)
if(NOT nlohmann_json_FOUND)
  message(FATAL_ERROR
    "The JSON library was not found. On Debian and Ubuntu install nlohmann-json3-dev; "
    "with Homebrew, nlohmann-json.")
endif()

add_executable(bot src/main.cc src/strategy.cc)
target_link_libraries(bot PRIVATE nlohmann_json::nlohmann_json)
# The generator expression keeps Visual Studio and Xcode from adding a Release folder.
set_target_properties(bot PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
if(NOT MSVC)
  target_compile_options(bot PRIVATE -Wall -Wextra)
endif()
