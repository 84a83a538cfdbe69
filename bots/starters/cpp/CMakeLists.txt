cmake_minimum_required(VERSION 3.20)
project(bot LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Newer protobuf comes with a CMake package; CMake's own module finds the older.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE QUIET)
endif()
if(TARGET protobuf::protoc)
  find_package(gRPC CONFIG QUIET)
endif()
if(NOT TARGET gRPC::grpc_cpp_plugin)
  message(FATAL_ERROR
    "gRPC for C++ was not found. On Debian and Ubuntu install libgrpc++-dev, libprotobuf-dev and "
    "protobuf-compiler-grpc; with Homebrew, grpc.")
endif()

set(proto_dir "${PROJECT_SOURCE_DIR}/proto")
set(gen_dir "${PROJECT_BINARY_DIR}/gen")
file(GLOB protos CONFIGURE_DEPENDS RELATIVE "${proto_dir}" "${proto_dir}/tourney/v1/*.proto")
list(FILTER protos EXCLUDE REGEX "record") # a bot never receives one
list(TRANSFORM protos REPLACE "(.+)\\.proto" "${gen_dir}/\\1.pb.cc" OUTPUT_VARIABLE generated)
list(APPEND generated "${gen_dir}/tourney/v1/session.grpc.pb.cc")
list(TRANSFORM protos PREPEND "${proto_dir}/" OUTPUT_VARIABLE proto_paths)
file(MAKE_DIRECTORY "${gen_dir}")
add_custom_command(
  OUTPUT ${generated}
  COMMAND protobuf::protoc "--cpp_out=${gen_dir}" "--grpc_out=${gen_dir}"
          "--plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>" ${protos}
  WORKING_DIRECTORY "${proto_dir}"
  DEPENDS ${proto_paths}
  VERBATIM)

add_library(protocol STATIC ${generated})
target_include_directories(protocol SYSTEM PUBLIC "${gen_dir}")
target_link_libraries(protocol PUBLIC gRPC::grpc++ protobuf::libprotobuf)

add_executable(bot src/connection.cc src/strategy.cc)
target_link_libraries(bot PRIVATE protocol)
# The generator expression keeps Visual Studio and Xcode from adding a Release folder.
set_target_properties(bot PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
if(NOT MSVC)
  target_compile_options(bot PRIVATE -Wall -Wextra)
endif()
