# A tree that can be moved anywhere: bin/vksubpass, and in lib/vksubpass its layers, null driver and libraries.
option(VKSUBPASS_BUNDLE_LIBRARIES "Install the shared libraries that the program needs, other than the C library" ON)

install(DIRECTORY ${LAYER_DIR}/ DESTINATION ${LAYER_SUBDIR})
install(DIRECTORY suites/expectations DESTINATION share/vksubpass OPTIONAL)
install(FILES LICENSE DESTINATION share/vksubpass)

if(NOT VKSUBPASS_BUNDLE_LIBRARIES OR CMAKE_CROSSCOMPILING OR NOT LINUX)
  install(TARGETS vksubpass)
else()
  install(TARGETS vksubpass RUNTIME_DEPENDENCIES PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so"
          LIBRARY DESTINATION ${LAYER_SUBDIR})
  # An RPATH, unlike a RUNPATH, also serves the libraries' own dependencies.
  target_link_options(vksubpass PRIVATE LINKER:--disable-new-dtags)
  # Built with it too, since CMake would otherwise make room for it with empty entries, which search the current folder.
  set_target_properties(vksubpass PROPERTIES INSTALL_RPATH $ORIGIN/../${LAYER_SUBDIR} BUILD_WITH_INSTALL_RPATH ON
                                             INSTALL_RPATH_USE_LINK_PATH ON)
  # conda's compiler adds its own prefix to all that it links, and with that its own Vulkan loader.
  install(CODE "set(layer_subdir ${LAYER_SUBDIR})")
  install(CODE [[
    set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
    file(RPATH_SET FILE "${prefix}/bin/vksubpass" NEW_RPATH "$ORIGIN/../${layer_subdir}")
    file(GLOB modules "${prefix}/${layer_subdir}/*vksubpass*.so")
    foreach(module IN LISTS modules)
      file(RPATH_REMOVE FILE "${module}")
    endforeach()
  ]])
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
