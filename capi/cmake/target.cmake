# Finds the Rust target that matches the C compiler.

# The project's flags that choose a processor or an ABI.
function(vulngate_machine_flags result)
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
  get_directory_property(options COMPILE_OPTIONS)
  list(APPEND flags ${options})
  list(FILTER flags INCLUDE REGEX "^-m")
  if(CMAKE_C_COMPILER_TARGET)
    list(APPEND flags "--target=${CMAKE_C_COMPILER_TARGET}")
  endif()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# Empty for the host. Further arguments are the C compiler's flags.
function(vulngate_rust_target result)
  if(VULNGATE_TARGET OR NOT CMAKE_CROSSCOMPILING)
    set(${result} "${VULNGATE_TARGET}" PARENT_SCOPE)
    return()
  endif()
  file(TOUCH "${PROJECT_BINARY_DIR}/empty.c")
  execute_process(COMMAND ${CMAKE_C_COMPILER} ${ARGN} -dM -E "${PROJECT_BINARY_DIR}/empty.c"
                  OUTPUT_VARIABLE macros)
  if(NOT macros MATCHES "__ARM_ARCH_(6M|7M|7EM|8M_BASE|8M_MAIN)__")
    message(FATAL_ERROR "The C flags name no Cortex-M. Set VULNGATE_TARGET to one of the names "
                        "that `rustc --print target-list` gives.")
  endif()
  string(TOLOWER "thumbv${CMAKE_MATCH_1}-none-eabi" target)
  string(REPLACE "_" "." target ${target})
  if(macros MATCHES "__ARM_PCS_VFP")
    string(APPEND target hf)
  endif()
  set(${result} ${target} PARENT_SCOPE)
endfunction()

# The environment in which Cargo has `core` for a bare target: installed, or built from its source.
function(vulngate_core_library result target)
  execute_process(COMMAND ${VULNGATE_RUSTC} --print sysroot
                  OUTPUT_VARIABLE sysroot OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(EXISTS "${sysroot}/lib/rustlib/${target}")
    set(${result} "" PARENT_SCOPE)
  elseif(EXISTS "${sysroot}/lib/rustlib/src")
    set(${result} RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=core PARENT_SCOPE)
  else()
    message(FATAL_ERROR "Rust's target is missing: run `rustup target add ${target}`")
  endif()
endfunction()
