# `cmake --install` and CPack. An installation can be moved: the command finds its libraries relative to itself.

add_custom_target(installable)
add_dependencies(installable warpsim warpsim-library)

install(TARGETS warpsim DESTINATION bin)
# A folder of their own keeps them from hiding NVIDIA's libcudart from other programs.
install(TARGETS warpsim-core cudart-12 cudart-13 DESTINATION lib/warpsim)
install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcudart.so DESTINATION lib/warpsim)
install(DIRECTORY docs examples DESTINATION share/doc/warpsim)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/warpsim)

# The library, for find_package(warpsim), and the headers that timing/policies.h needs.
install(TARGETS warpsim-library EXPORT warpsim DESTINATION lib INCLUDES DESTINATION include/warpsim)
install(FILES libwarpsim/warpsim.h DESTINATION include/warpsim)
install(FILES src/timing/policies.h src/timing/dram_queue.h DESTINATION include/warpsim/timing)
install(DIRECTORY src/common src/cuda-sim src/ir DESTINATION include/warpsim
    FILES_MATCHING PATTERN *.h PATTERN *.inc PATTERN ops EXCLUDE)
install(EXPORT warpsim NAMESPACE warpsim:: FILE warpsimConfig.cmake DESTINATION lib/cmake/warpsim)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(warpsimConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/warpsimConfigVersion.cmake DESTINATION lib/cmake/warpsim)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Cycle-level GPU simulator for unmodified CUDA programs")
set(CPACK_PACKAGE_CONTACT "The warpsim project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
