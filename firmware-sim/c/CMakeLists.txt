# The board's programs in C. firmware-sim builds them with capi/cmake/cortex-m0.cmake.
cmake_minimum_required(VERSION 3.20)
project(board LANGUAGES C)

add_subdirectory(../.. vulngate)
foreach(program IN ITEMS scanner scorer stacks)
  add_executable(${program} ${program}.c board.c)
  target_compile_options(${program} PRIVATE -std=c11 -ffreestanding -ffunction-sections -Wall -Wextra -Werror)
  target_link_options(${program} PRIVATE -nostdlib "-L${PROJECT_SOURCE_DIR}/.." "-T${PROJECT_SOURCE_DIR}/board.ld")
  target_link_libraries(${program} PRIVATE vulngate::vulngate)
endforeach()
