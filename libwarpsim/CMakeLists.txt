add_library(warpsim-library SHARED warpsim.cpp)
add_library(warpsim::warpsim ALIAS warpsim-library)
set_target_properties(warpsim-library PROPERTIES
    OUTPUT_NAME warpsim EXPORT_NAME warpsim SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(warpsim-library PUBLIC cxx_std_20)
target_include_directories(warpsim-library PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_link_libraries(warpsim-library PRIVATE warpsim-runtime warpsim-stats)
