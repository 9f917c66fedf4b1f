cmake_minimum_required(VERSION 3.16)
project(embed CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(CONSUL_SYNC REQUIRED IMPORTED_TARGET consul-sync)

add_executable(embed embed.cpp)
target_compile_features(embed PRIVATE cxx_std_20)
target_link_libraries(embed PRIVATE PkgConfig::CONSUL_SYNC)
