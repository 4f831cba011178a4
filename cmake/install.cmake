# A tree that can be moved anywhere: bin/vksubpass, and in lib/vksubpass its layers, null driver and libraries.
install(PROGRAMS $<TARGET_FILE:vksubpass> TYPE BIN)
install(DIRECTORY ${LAYER_DIR}/ DESTINATION ${LAYER_SUBDIR})
install(DIRECTORY suites/expectations DESTINATION share/vksubpass)
install(FILES LICENSE DESTINATION share/vksubpass)

if(VKSUBPASS_BUNDLE_LIBRARIES AND LINUX AND NOT CMAKE_CROSSCOMPILING)
  # conda's compiler puts its own prefix into the run path of all that it links.
  install(CODE "set(layer_subdir ${LAYER_SUBDIR})")
  install(CODE [[
    file(GLOB modules "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${layer_subdir}/*vksubpass*.so")
    foreach(module IN LISTS modules)
      file(RPATH_REMOVE FILE "${module}")
    endforeach()
  ]])
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
