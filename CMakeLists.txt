# vulngate's C library, as the target vulngate::vulngate. docs/embedding.md explains the options.
cmake_minimum_required(VERSION 3.20)
project(vulngate LANGUAGES C)

option(BUILD_SHARED_LIBS "Build shared libraries" OFF)
option(VULNGATE_CUES "Scanners look for cues" ON)
option(VULNGATE_RAW_TEXT "Read models of the paper's recipe" ON)
option(VULNGATE_TOKEN_TEXT "Read models of the default recipe, as the shipped ones are" ON)
set(VULNGATE_TARGET "" CACHE STRING "Rust's name of the target; empty to ask the C compiler")
set(VULNGATE_CARGO_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")

if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  message(FATAL_ERROR "vulngate's CMake build needs an ELF target; see docs/embedding.md")
endif()
find_program(VULNGATE_CARGO cargo REQUIRED HINTS "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
find_program(VULNGATE_RUSTC rustc REQUIRED HINTS "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)

include(capi/cmake/target.cmake)
vulngate_machine_flags(machine_flags)
vulngate_rust_target(rust_target ${machine_flags})

set(cargo_arguments "")
set(cargo_environment "")
set(profile release)
if(rust_target)
  list(APPEND cargo_arguments "--target=${rust_target}")
endif()
if(rust_target MATCHES "-none")
  set(profile firmware)
  vulngate_core_library(cargo_environment ${rust_target})
endif()

set(definitions "")
foreach(feature IN ITEMS cues raw-text token-text)
  string(MAKE_C_IDENTIFIER ${feature} option)
  string(TOUPPER ${option} option)
  if(VULNGATE_${option})
    list(APPEND cargo_arguments --features=${feature})
  else()
    list(APPEND definitions VULNGATE_NO_${option})
  endif()
endforeach()

set(header "${PROJECT_SOURCE_DIR}/capi/include/vulngate.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
file(READ "${header}" declarations)
string(REGEX MATCHALL "vulngate_[a-z_]+\\(" roots "${declarations}")
list(TRANSFORM roots REPLACE "(.*)\\(" "-Wl,-u,\\1")

# Cargo's archive also exports Rust's runtime, with its own `sqrt`, `memcpy` and panic handler. So
# what the interface reaches is linked into one object, and every other symbol there is made local.
set(archive "${VULNGATE_CARGO_DIR}/${rust_target}/${profile}/libvulngate.a")
set(object "${PROJECT_BINARY_DIR}/vulngate.o")
add_custom_target(vulngate_object
  COMMAND ${CMAKE_COMMAND} -E env ${cargo_environment}
          ${VULNGATE_CARGO} build --quiet --locked --package=vulngate-capi --no-default-features
          --profile=${profile} "--target-dir=${VULNGATE_CARGO_DIR}" ${cargo_arguments}
  COMMAND ${CMAKE_C_COMPILER} ${machine_flags} -r -nostdlib -fno-lto
          -Wl,--gc-sections,--force-group-allocation,--unique,-z,noexecstack
          ${roots} "${archive}" -o "${object}.new"
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=vulngate_* --strip-debug
          --remove-section=.llvmbc --remove-section=.llvmcmd "${object}.new"
  COMMAND ${CMAKE_COMMAND} -E copy_if_different "${object}.new" "${object}"
  BYPRODUCTS "${object}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  VERBATIM)

add_library(vulngate "${object}")
add_library(vulngate::vulngate ALIAS vulngate)
add_dependencies(vulngate vulngate_object)
set_target_properties(vulngate PROPERTIES LINKER_LANGUAGE C)
target_include_directories(vulngate PUBLIC "${PROJECT_SOURCE_DIR}/capi/include")
target_compile_definitions(vulngate PUBLIC ${definitions})
if(profile STREQUAL "firmware")
  # Or a program would hold both models, and the calls that it does not use.
  target_link_options(vulngate INTERFACE LINKER:--gc-sections)
endif()
