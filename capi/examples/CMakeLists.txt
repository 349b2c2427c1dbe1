cmake_minimum_required(VERSION 3.20)
project(examples LANGUAGES C)

add_subdirectory(../.. vulngate)
add_executable(scan scan.c)
target_link_libraries(scan PRIVATE vulngate::vulngate)
