# The benchmark's probes, which run.py builds when it needs them.
foreach(probe networks products)
  add_executable(speed_${probe} EXCLUDE_FROM_ALL ${probe}.c)
  target_link_libraries(speed_${probe} PRIVATE module_train ${CMAKE_DL_LIBS})
endforeach()
