warpsim_library(timing LINK warpsim-cuda-sim warpsim-config EXCLUDE /policies/)

# The files on a request's way through the SM are compiled as one, so that it takes no calls. So are the L2's.
set_target_properties(warpsim-timing PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set(sm sm.cpp sm_effects.cpp l1_cache.cpp memory_port.cpp)
set(l2 memory_system.cpp l2_column.cpp dram_channel.cpp)
set_source_files_properties(${sm} PROPERTIES UNITY_GROUP sm)
set_source_files_properties(${l2} PROPERTIES UNITY_GROUP l2)
# Never built. It gives clang-tidy and editors a command for each of those files.
add_library(warpsim-timing-parts OBJECT EXCLUDE_FROM_ALL ${sm} ${l2})
target_link_libraries(warpsim-timing-parts PRIVATE warpsim-cuda-sim warpsim-config)

# Nothing refers to a policy but its name, so a linker would drop it from a static library.
file(GLOB policies CONFIGURE_DEPENDS policies/*.cpp)
add_library(warpsim-policies OBJECT ${policies})
target_link_libraries(warpsim-policies PRIVATE warpsim-cuda-sim)
target_sources(warpsim-timing INTERFACE $<TARGET_OBJECTS:warpsim-policies>)
