weft_pytest(installed test_packages.py ENV "PYTEST_ADDOPTS=-k test_install_")
weft_pytest(packages test_packages.py ENV "PYTEST_ADDOPTS=-k 'not test_install_'")
set_tests_properties(packages PROPERTIES LABELS wide)
# Both write CMake's install manifest.
set_tests_properties(installed packages PROPERTIES RESOURCE_LOCK install)
