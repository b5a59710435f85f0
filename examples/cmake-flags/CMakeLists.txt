# Builds the program of ../tune with the flags that perfcast recommends for it.
cmake_minimum_required(VERSION 3.20)
project(blur C)

add_executable(blur ../tune/main.c ../tune/blur.c)

find_package(perfcast 0.1 REQUIRED)
perfcast_apply_flags(blur)
