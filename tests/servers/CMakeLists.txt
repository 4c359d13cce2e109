foreach(part http processes proxy dns architectures)
  weft_pytest(servers_${part} test_${part}.py)
endforeach()

weft_pytest(servers_small_soak test_soak.py)
weft_pytest(servers_soak test_soak.py
            ENV WEFT_SOAK_CONNECTIONS=10000 WEFT_SOAK_STAGES=6 PYTEST_ADDOPTS=-s)
set_tests_properties(servers_soak PROPERTIES LABELS wide)
