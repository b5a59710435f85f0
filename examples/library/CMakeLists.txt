cmake_minimum_required(VERSION 3.13)
project(stalls C)

find_package(perfcast 0.1 REQUIRED)
add_executable(stalls stalls.c)
target_link_libraries(stalls PRIVATE perfcast::perfcast)
