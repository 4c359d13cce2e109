.PHONY: trace-format

trace-format: ## Give the Python tools what src/weft/trace/format.hpp now declares
	$(call setup,gdb)
	sh tools/generate/trace_format.sh src/weft/trace/format.hpp tools/weft/trace/declared.py
