# `make install` and `make package`. Every installed path is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)

set_target_properties(weft_shared PROPERTIES EXPORT_NAME shared)
set_target_properties(weft_hooks PROPERTIES EXPORT_NAME hooks)
set_target_properties(weft_hooks_shared PROPERTIES EXPORT_NAME hooks_shared INSTALL_RPATH $ORIGIN)
set_target_properties(weft_headers PROPERTIES EXPORT_NAME headers)
install(TARGETS weft weft_shared weft_hooks weft_hooks_shared weft_headers EXPORT weft)
install(EXPORT weft NAMESPACE weft:: FILE weft-config.cmake
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/weft")
write_basic_package_version_file(weft-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/weft-config-version.cmake"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/weft")

# st.h and co_routine.h land in weft/compat/include, where they cannot replace another package's.
install(DIRECTORY "${PROJECT_SOURCE_DIR}/src/weft/" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/weft"
        FILES_MATCHING PATTERN *.hpp PATTERN *.h)

file(RELATIVE_PATH up_to_prefix "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /)
string(REGEX REPLACE "/$" "" up_to_prefix "${up_to_prefix}")
foreach(name weft weft-hooks)
  configure_file(${name}.pc.in ${name}.pc @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}.pc"
          DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()

# The command finds its package next to where it really is, so bin/weft is a link.
set(home "${CMAKE_INSTALL_DATADIR}/weft")
install(DIRECTORY ../weft DESTINATION "${home}" PATTERN __pycache__ EXCLUDE)
install(PROGRAMS ../bin/weft DESTINATION "${home}/bin")
install(FILES ../setup/python.sh DESTINATION "${home}/setup")
file(RELATIVE_PATH command "/${CMAKE_INSTALL_BINDIR}" "/${home}/bin/weft")
file(CREATE_LINK "${command}" "${CMAKE_CURRENT_BINARY_DIR}/weft" SYMBOLIC)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/weft" TYPE BIN)
install(TARGETS weft_posix)  # for `weft cc`
install(TARGETS weft_quiz_runner DESTINATION libexec/weft)

add_custom_target(installable)
add_dependencies(installable weft weft_shared weft_hooks weft_hooks_shared weft_posix
                 weft_quiz_runner)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_CONTACT "The Weft maintainers")
set(CPACK_PACKAGE_FILE_NAME "weft-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "binutils, python3-matplotlib, python3-numpy, python3-tqdm")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, gdb, pkg-config")
include(CPack)
