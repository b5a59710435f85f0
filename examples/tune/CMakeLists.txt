cmake_minimum_required(VERSION 3.13)
project(blur C)
add_executable(blur main.c blur.c)
