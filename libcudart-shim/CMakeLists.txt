add_subdirectory(loader)

file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp)
add_library(warpsim-core SHARED ${sources})
target_include_directories(warpsim-core SYSTEM PRIVATE ${WARPSIM_CUDA_INCLUDE_DIR})
target_link_libraries(warpsim-core PRIVATE warpsim-loader warpsim-runtime warpsim-stats)
# The simulator runs the program's last kernels during exit, so it is never unloaded and its statics never end.
target_link_options(warpsim-core PRIVATE
    LINKER:-z,nodelete LINKER:--wrap=__cxa_atexit LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/core.map)

foreach(version 12 13)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/cudart-${version}.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "libcudart.so.${version} { global: cuda*; __cuda*; };\n")
    add_library(cudart-${version} SHARED front/exports.cpp)
    target_compile_definitions(cudart-${version} PRIVATE WARPSIM_CUDA_VERSION=${version})
    target_include_directories(cudart-${version} PRIVATE .)
    target_link_libraries(cudart-${version} PRIVATE warpsim-loader-exports warpsim-core)
    target_link_options(cudart-${version} PRIVATE LINKER:-z,nodelete LINKER:--version-script=${script})
    set_target_properties(cudart-${version} PROPERTIES
        OUTPUT_NAME cudart SUFFIX .so.${version} BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH $ORIGIN)
endforeach()

# `-lcudart` finds the version that the toolkit's nvcc builds for.
if(WARPSIM_NVCC_13)
    set(default_front cudart-13)
else()
    set(default_front cudart-12)
endif()
add_custom_command(TARGET ${default_front} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:${default_front}> libcudart.so
    WORKING_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
