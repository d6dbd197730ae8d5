# How a folder becomes a library or a test program. Sources are globbed, so a new policy is one new file.

function(warpsim_add_folders)
    list(TRANSFORM ARGN APPEND /CMakeLists.txt)
    foreach(pattern IN LISTS ARGN)
        file(GLOB lists CONFIGURE_DEPENDS ${pattern})
        foreach(list IN LISTS lists)
            cmake_path(GET list PARENT_PATH folder)
            add_subdirectory(${folder})
        endforeach()
    endforeach()
endfunction()

# warpsim_library(NAME [LINK public...] [PRIVATE private...] [EXCLUDE regex]) makes the target warpsim-NAME.
function(warpsim_library name)
    cmake_parse_arguments(arg "" EXCLUDE "LINK;PRIVATE" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    if(arg_EXCLUDE)
        list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
    endif()
    add_library(warpsim-${name} STATIC ${sources})
    target_include_directories(warpsim-${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
    target_link_libraries(warpsim-${name} PUBLIC ${arg_LINK} PRIVATE ${arg_PRIVATE})
endfunction()

# warpsim_test(NAME [LINK libraries...]) makes the GoogleTest program test-NAME from the folder's .cpp files.
function(warpsim_test name)
    cmake_parse_arguments(arg "" "" LINK ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(test-${name} ${sources})
    set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_include_directories(test-${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_definitions(test-${name} PRIVATE
        WARPSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WARPSIM_BUILD_DIR="${PROJECT_BINARY_DIR}")
    target_compile_options(test-${name} PRIVATE -O0)  # Test code takes longer to optimise than to run.
    target_link_libraries(test-${name} PRIVATE ${arg_LINK} GTest::gmock GTest::gtest_main)
    add_test(NAME ${name} COMMAND test-${name} --gtest_brief=1 WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    # A test that does without `warpsim run` must preload this itself. It is empty in other builds.
    set_tests_properties(${name} PROPERTIES ENVIRONMENT_MODIFICATION SANITIZER=set:${WARPSIM_SANITIZER_RUNTIME})
endfunction()
